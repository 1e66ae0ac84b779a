#include "cluster/rounds.hpp"

#include <algorithm>
#include <cmath>
#include <limits>

#include "cluster/shells.hpp"
#include "cluster/update.hpp"
#include "parallel.hpp"

namespace fuzzyseg {
namespace {

constexpr Index tiles_per_sum = 64;  // float sums are handed over to doubles this often
constexpr Index max_blocks = 128;    // bounds the memory of the partial sums

// A shell's size, in spreads. The upper bound admits an arc of about two degrees.
constexpr double min_size = 1e-8;
constexpr double max_size = 100;
constexpr double max_scatters = 30;

// A move by less than `precision` of a number is rounding, and does not count.
double largest_move(const Prototypes& from, const Prototypes& to, double precision = 0) {
  double largest = 0;
  for (Index k = 0; k < from.count(); ++k) {
    double move2 = 0;
    for (Index i = 0; i < from.measures(); ++i) {
      const double move = to.row(k)[i] - from.row(k)[i];
      if (!(std::abs(move) <= precision * std::abs(from.row(k)[i]))) move2 += move * move;
    }
    largest = std::max(largest, move2);
  }
  return std::sqrt(largest);
}

// What moves are measured against. One far point swells the spread, but not the clusters' scatter.
double scale_of_moves(const Prototypes& prototypes, const std::vector<double>& sums,
                      double spread) {
  if (is_shell(prototypes.model.kind)) return spread;
  double weight = 0;
  for (Index k = 0; k < prototypes.count(); ++k) weight += sums[k * sums_per_cluster(prototypes)];
  return std::min(spread, max_scatters * std::sqrt(sums.back() / weight));
}

// Puts each centre that attracted no point on the point furthest from all centres.
template <class T>
void revive_empty_centers(const PointSet<T>& points, const std::vector<double>& sums,
                          Prototypes& centers, const Context& context) {
  Buffer<T> distances2;
  for (Index k = 0; k < centers.count(); ++k) {
    if (sums[k * sums_per_cluster(centers)] > 0) continue;
    if (distances2.data() == nullptr) distances2 = nearest_distances2(points, centers, context);
    const T* furthest = std::max_element(distances2.data(), distances2.data() + points.count());
    if (!(*furthest > 0)) return;
    std::ranges::copy(points.position(furthest - distances2.data()), centers.row(k));
    const KernelPrototypes<T> revived(centers.only(k));
    cluster_kernels<T>().shorten(revived.task(points.tile(0), points.n_tiles()), distances2.data(),
                                 distances2.data());
    check_cancelled(context);
  }
}

// Nesterov's extrapolation, which starts again from rest whenever it overshoots.
class Momentum {
 public:
  [[nodiscard]] bool is_moving() const { return steps_ > 2; }
  void stop() { steps_ = 0; }

  // Moves the result of a round further from that of the round before.
  void carry(Prototypes& centers) {
    std::vector<double> reached = centers.values;
    const double share = (steps_ - 1.0) / (steps_ + 2.0);
    for (Index i = 0; steps_ > 1 && i < std::ssize(reached); ++i)
      centers.values[i] += share * (reached[i] - last_[i]);
    last_ = std::move(reached);
    ++steps_;
  }

 private:
  std::vector<double> last_;
  int steps_ = 0;
};

}  // namespace

template <class T>
std::vector<double> sum_clusters(const PointSet<T>& points, const Prototypes& prototypes,
                                 const Context& context) {
  const KernelPrototypes<T> rows(prototypes);
  const Index n_sums = sums_per_cluster(prototypes);
  const Index length = prototypes.count() * n_sums + 1;
  const Blocks blocks{points.n_tiles(), std::max(tiles_per_sum, points.n_tiles() / max_blocks)};
  const Index stride = length + 8;  // keeps the blocks on separate cache lines
  std::vector<double> sums(std::max<Index>(blocks.number(), 1) * stride);
  blocks.run(
      sized_for(context, points.count() * length / 4), [&](Index block, Index begin, Index end) {
        const Buffer<T> scratch((prototypes.count() + 1) * (tile_size + n_sums * simd::max_lanes));
        for (Index tile = begin; tile < end; tile += tiles_per_sum) {
          const auto task = rows.task(points.tile(tile), std::min(tiles_per_sum, end - tile));
          cluster_kernels<T>().accumulate(task, n_sums, scratch.data(), &sums[block * stride]);
        }
      });
  for (Index block = 1; block < blocks.number(); ++block) {
    for (Index i = 0; i < length; ++i) sums[i] += sums[block * stride + i];
  }
  sums.resize(length);
  return sums;
}

template <class T>
Buffer<T> nearest_distances2(const PointSet<T>& points, const Prototypes& prototypes,
                             const Context& context) {
  Buffer<T> distances2(points.n_tiles() * tile_size);
  const KernelPrototypes<T> rows(prototypes);
  Blocks{points.n_tiles(), 256}.run(context, [&](Index, Index begin, Index end) {
    T* part = &distances2[begin * tile_size];
    std::fill_n(part, (end - begin) * tile_size, std::numeric_limits<T>::max());
    auto task = rows.task(points.tile(begin), end - begin);
    for (Index k = 0; k < prototypes.count(); ++k, task.prototypes += task.width)
      cluster_kernels<T>().shorten(task, part, part);
  });
  return distances2;
}

template <class T>
Extent extent_of(const PointSet<T>& points, const Context& context) {
  const Prototypes origin{
      {Kind::center, 1}, points.features(), std::vector<double>(points.features())};
  const std::vector<double> sums = sum_clusters(points, origin, context);
  const Prototypes mean = step(origin, sums, {});
  const double variance = sums.back() / sums.front() - std::pow(largest_move(origin, mean), 2);
  return {mean, std::sqrt(std::max(variance, 0.0))};
}

template <class T>
Fit run_rounds(const PointSet<T>& points, Prototypes start, Stopping stopping, double spread,
               const Context& context) {
  const Model model = start.model;
  const double size = spread > 0 ? spread : 1;
  // The model's own bounds outrank those that only keep a fit from running away.
  const double largest =
      model.max_size < unbounded ? model.max_size : std::max(max_size * size, 2 * model.min_size);
  StepLimits limits{1e-4, std::max(model.min_size, std::min(min_size * size, largest)), largest};
  start = within_limits(std::move(start), limits);
  Fit fit{start};
  Prototypes accepted = std::move(start);
  std::vector<double> accepted_sums;
  Momentum momentum;
  while (fit.n_iter < stopping.max_iter && !fit.converged) {
    if (stopping.momentum && stopping.tol > 0 && model.kind == Kind::center)
      momentum.carry(fit.prototypes);
    std::vector<double> sums = sum_clusters(points, fit.prototypes, context);
    // Levenberg-Marquardt: a step that raised the objective is taken again, shorter.
    if (is_geometric(model.kind) && fit.n_iter > 0 && !(sums.back() <= accepted_sums.back())) {
      limits.damping = std::min(limits.damping * 10, 1e12);
    } else if (momentum.is_moving() && !(sums.back() <= accepted_sums.back())) {
      momentum.stop();
    } else {
      limits.damping = std::max(limits.damping / 5, 1e-10);
      accepted = std::move(fit.prototypes);
      accepted_sums = std::move(sums);
    }
    fit.history.push_back(accepted_sums.back());
    fit.prototypes = step(accepted, accepted_sums, limits);
    if (model.kind == Kind::center && model.noise_distance == unbounded)
      revive_empty_centers(points, accepted_sums, fit.prototypes, context);
    ++fit.n_iter;
    fit.converged = stopping.tol > 0 &&
                    largest_move(accepted, fit.prototypes, std::numeric_limits<T>::epsilon()) <=
                        stopping.tol * scale_of_moves(accepted, accepted_sums, spread);
  }
  return fit;
}

#define FUZZYSEG_INSTANTIATE(T)                                                                 \
  template std::vector<double> sum_clusters(const PointSet<T>&, const Prototypes&,              \
                                            const Context&);                                    \
  template Buffer<T> nearest_distances2(const PointSet<T>&, const Prototypes&, const Context&); \
  template Extent extent_of(const PointSet<T>&, const Context&);                                \
  template Fit run_rounds(const PointSet<T>&, Prototypes, Stopping, double, const Context&);
FUZZYSEG_INSTANTIATE(float)
FUZZYSEG_INSTANTIATE(double)

}  // namespace fuzzyseg

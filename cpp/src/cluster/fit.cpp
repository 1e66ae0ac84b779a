// Whole fits: starts on a sample, then rounds on every point.
#include <algorithm>
#include <limits>
#include <optional>

#include "cluster/rounds.hpp"
#include "cluster/seeding.hpp"
#include "cluster/shell_starts.hpp"
#include "cluster/update.hpp"
#include "parallel.hpp"
#include "require.hpp"

namespace fuzzyseg {
namespace {

constexpr Stopping trial_stopping{50, 3e-3};  // enough to rank the starts
constexpr int center_starts_for_shells = 4;

// Runs each start(index, random, context) briefly, and returns the best of the results.
template <class T, class Start>
Prototypes best_start(const PointSet<T>& points, double spread, Starts starts, const Start& start,
                      const Context& context) {
  std::vector<Prototypes> results(starts.n_init);
  std::vector<double> objectives(starts.n_init);
  const Context one_thread = serial(context);
  parallel_for(context, starts.n_init, [&](Index index) {
    Random random(starts.seed, index + 1);
    results[index] =
        run_rounds(points, start(index, random, one_thread), trial_stopping, spread, one_thread)
            .prototypes;
    const double objective = sum_clusters(points, results[index], one_thread).back();
    objectives[index] = objective >= 0 ? objective : std::numeric_limits<double>::infinity();
  });
  return results[std::ranges::min_element(objectives) - objectives.begin()];
}

template <class T>
Prototypes choose_start(const PointSet<T>& points, const Extent& extent, Model model, Index count,
                        Starts starts, const Context& all_threads) {
  const Context context = sized_for(all_threads, 10 * points.count() * points.features() * count);
  const bool shells = model.kind != Kind::center;
  Prototypes centers = best_start(
      points, extent.spread, {shells ? center_starts_for_shells : starts.n_init, starts.seed},
      [&](Index, Random& random, const Context& inner) {
        return seed_centers(points, model.m, count, random, inner);
      },
      context);
  if (!shells) return centers;
  const auto start = [&](Index index, Random& random, const Context& inner) {
    return start_shells(points, extent, model, centers, index, random, inner);
  };
  if (starts.n_init > 1) return best_start(points, extent.spread, starts, start, context);
  Random unused(starts.seed, 0);
  return start(0, unused, context);
}

template <class T>
Fit finish(const Packed<T>& packed, Prototypes start, Stopping stopping, double spread,
           const Context& context) {
  Fit fit = run_rounds(packed.points, std::move(start), stopping, spread, context);
  fit.prototypes = packed.frame.leave(std::move(fit.prototypes));
  return fit;
}

}  // namespace

template <class T>
Fit fit(const Points<T>& points, Model model, Index n_clusters, Starts starts, Stopping stopping,
        const Context& context) {
  check_model(model, points.features);
  require(n_clusters >= 1 && starts.n_init >= 1, "n_clusters and n_init must be at least 1");
  const Packed<T> packed = pack(points, context);
  if (packed.points.count() == 0) return {{model, points.features, {}}, 0, true};
  const Extent extent = extent_of(packed.points, context);

  const Index sample_size = std::max<Index>(2048, 64 * n_clusters);
  std::optional<Prototypes> start;
  if (packed.points.count() > 2 * sample_size) {
    Random random(starts.seed, 0);
    const PointSet<T> sample = draw_sample(packed.points, extent, sample_size, random);
    start = choose_start(sample, extent, model, n_clusters, starts, context);
  }
  // A sample can miss a rare value.
  if (!start || start->count() < n_clusters) {
    start = choose_start(packed.points, extent, model, n_clusters, starts, context);
  }
  return finish(packed, std::move(*start), stopping, extent.spread, context);
}

template <class T>
Fit fit_from(const Points<T>& points, Prototypes start, Stopping stopping, const Context& context) {
  check_prototypes(start, points.features);
  const Packed<T> packed = pack(points, context);
  if (packed.points.count() == 0) return {std::move(start), 0, true};
  return finish(packed, packed.frame.enter(std::move(start)), stopping,
                extent_of(packed.points, context).spread, context);
}

template <class T>
std::vector<double> accumulate(const Points<T>& points, const Prototypes& prototypes,
                               const Context& context) {
  check_prototypes(prototypes, points.features);
  const Frame frame = frame_of(prototypes);
  return sum_clusters(pack(points, frame, context), frame.enter(prototypes), context);
}

Prototypes update(Prototypes prototypes, std::span<const double> sums) {
  check_prototypes(prototypes, prototypes.features);
  require(std::ssize(sums) == prototypes.count() * sums_per_cluster(prototypes) + 1,
          "sums do not match the prototypes");
  const Frame frame = frame_of(prototypes);
  return frame.leave(step(frame.enter(std::move(prototypes)), sums, {}));
}

#define FUZZYSEG_INSTANTIATE(T)                                                       \
  template Fit fit(const Points<T>&, Model, Index, Starts, Stopping, const Context&); \
  template Fit fit_from(const Points<T>&, Prototypes, Stopping, const Context&);      \
  template std::vector<double> accumulate(const Points<T>&, const Prototypes&, const Context&);
FUZZYSEG_INSTANTIATE(float)
FUZZYSEG_INSTANTIATE(double)

}  // namespace fuzzyseg

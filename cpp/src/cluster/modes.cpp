// Mean shift on a point set: eq. 5 to 10 of Patel, Yadav and Ambrelli with a flat kernel.
#include <algorithm>
#include <cmath>
#include <map>

#include "cluster/cells.hpp"
#include "cluster/checks.hpp"
#include "parallel.hpp"
#include "require.hpp"

namespace fuzzyseg {
namespace {

struct Mode {
  std::vector<double> position;
  double weight = 0;  // of the points in its window
  int n_iter = 0;
  bool converged = false;
};

double distance2(const std::vector<double>& first, const std::vector<double>& second) {
  double sum = 0;
  for (Index f = 0; f < std::ssize(first); ++f) sum += std::pow(first[f] - second[f], 2);
  return sum;
}

template <class T>
Mode climb(const Cells<T>& cells, Index seed, double bandwidth, Stopping stopping,
           const Context& context) {
  const PointSet<T>& points = cells.points();
  Mode mode{points.position(seed)};
  const Buffer<T> scratch((points.features() + 1) * simd::max_lanes);
  std::vector<T> center(points.features());
  std::vector<double> sums(points.features() + 1);
  while (mode.n_iter < stopping.max_iter && !mode.converged) {
    check_cancelled(context);
    std::ranges::transform(mode.position, center.begin(),
                           [](double x) { return static_cast<T>(x); });
    std::ranges::fill(sums, 0);
    cells.for_tiles_near(mode.position, bandwidth, [&](Index first, Index n_tiles) {
      const simd::ClusterTask<T> task{points.tile(first), n_tiles, points.features(), {},
                                      center.data(),      1,       points.features()};
      cluster_kernels<T>().sum_ball(task, static_cast<T>(bandwidth * bandwidth), scratch.data(),
                                    sums.data());
    });
    double step2 = 0;
    for (Index f = 0; f < points.features() && sums[0] > 0; ++f) {
      const double step = sums[f + 1] / sums[0];  // eq. 7
      mode.position[f] = center[f] + step;
      step2 += step * step;
    }
    mode.weight = sums[0];
    ++mode.n_iter;
    mode.converged = stopping.tol > 0 && std::sqrt(step2) <= stopping.tol * bandwidth;
  }
  return mode;
}

// Keeps each mode that has no denser one within the bandwidth.
Prototypes distinct_modes(std::vector<Mode> modes, Index features, double bandwidth,
                          const Context& context) {
  std::ranges::stable_sort(modes, std::greater{}, &Mode::weight);
  Prototypes centers{{Kind::center, 1}, features, {}};
  std::multimap<double, const Mode*> kept;  // by first feature
  for (const Mode& mode : modes) {
    check_cancelled(context);
    const auto is_near = [&](const auto& other) {
      return distance2(mode.position, other.second->position) <= bandwidth * bandwidth;
    };
    if (std::any_of(kept.lower_bound(mode.position[0] - bandwidth),
                    kept.upper_bound(mode.position[0] + bandwidth), is_near)) {
      continue;
    }
    kept.emplace(mode.position[0], &mode);
    centers.values.insert(centers.values.end(), mode.position.begin(), mode.position.end());
  }
  return centers;
}

}  // namespace

template <class T>
Fit find_modes(const Points<T>& points, double bandwidth, Stopping stopping,
               const Context& context) {
  check_model({}, points.features);
  check_stopping(stopping);
  require(bandwidth > 0, "bandwidth must be positive");
  const Packed<T> packed = pack(points, context);
  // Outside these bounds, a window holds every point or only identical ones.
  const double radius = std::clamp(bandwidth / packed.frame.unit, least_length<T>, 1e9);
  const Cells<T> cells(packed.points, radius, 8, context);
  std::vector<Mode> modes(cells.count());
  parallel_for(sized_for(context, 4 * std::ssize(modes) * points.count), std::ssize(modes),
               [&](Index i) { modes[i] = climb(cells, cells.seed(i), radius, stopping, context); });
  Fit fit{{}, 0, true};
  for (const Mode& mode : modes) {
    fit.n_iter = std::max(fit.n_iter, mode.n_iter);
    fit.converged = fit.converged && mode.converged;
  }
  fit.prototypes =
      packed.frame.leave(distinct_modes(std::move(modes), points.features, radius, context));
  return fit;
}

template Fit find_modes(const Points<float>&, double, Stopping, const Context&);
template Fit find_modes(const Points<double>&, double, Stopping, const Context&);

}  // namespace fuzzyseg

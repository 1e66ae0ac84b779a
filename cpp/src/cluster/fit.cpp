// Whole fits: starts on a sample, then rounds on every point.
#include <algorithm>
#include <cmath>
#include <limits>

#include "cluster/checks.hpp"
#include "cluster/detect.hpp"
#include "cluster/rounds.hpp"
#include "cluster/seeding.hpp"
#include "cluster/shell_starts.hpp"
#include "cluster/update.hpp"
#include "parallel.hpp"
#include "require.hpp"

namespace fuzzyseg {
namespace {

constexpr Stopping trial_stopping{50, 3e-3, true};  // enough to rank the starts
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

// `detected` is one more start, if it has as many shells as are needed.
template <class T>
Prototypes choose_start(const PointSet<T>& points, const Extent& extent, const Prototypes& detected,
                        Index count, Starts starts, const Context& all_threads) {
  const Context context = sized_for(all_threads, 10 * points.count() * points.features() * count);
  const Model model = detected.model;
  const bool shells = is_shell(model.kind);
  Prototypes centers = best_start(
      points, extent.spread, {shells ? center_starts_for_shells : starts.n_init, starts.seed},
      [&](Index, Random& random, const Context& inner) {
        return seed_centers(points, shells ? Model{Kind::center, model.m} : model, count, random,
                            inner);
      },
      context);
  if (!shells) return centers;
  const auto start = [&](Index index, Random& random, const Context& inner) {
    if (index == starts.n_init - 1 && detected.count() > 0) {
      return completed(points, extent, detected, centers.count(), random, inner);
    }
    return start_shells(points, extent, model, centers, index, random, inner);
  };
  if (starts.n_init > 1) return best_start(points, extent.spread, starts, start, context);
  Random random(starts.seed, 0);
  return start(0, random, context);
}

template <class T>
Prototypes start_on_a_sample(const PointSet<T>& points, const Extent& extent,
                             const Prototypes& detected, Index count, Starts starts,
                             const Context& context) {
  const Index sample_size = std::max<Index>(2048, 64 * count);
  if (points.count() > 2 * sample_size) {
    Random random(starts.seed, 0);
    const PointSet<T> sample = draw_sample(points, extent, sample_size, random, context);
    Prototypes start = choose_start(sample, extent, detected, count, starts, context);
    if (start.count() == count) return start;  // a sample can miss a rare value
  }
  return choose_start(points, extent, detected, count, starts, context);
}

double weighted_median(std::vector<std::pair<double, double>> values) {
  std::ranges::sort(values);
  double rest = 0;
  for (const auto& [value, weight] : values) rest += weight / 2;
  for (const auto& [value, weight] : values) {
    rest -= weight;
    if (rest <= 0) return value;
  }
  return 0;
}

// The distance that holds 99.95 % of a Gaussian with the widest cluster's median distance. Points
// that lie on a prototype say nothing of its scatter.
template <class T>
double noise_distance_from(const PointSet<T>& all, const Prototypes& prototypes) {
  std::vector<Index> chosen;
  for (Index i = 0; i < all.count(); i += all.count() / 20'000 | 1) chosen.push_back(i);
  const PointSet<T> points = all.subset(chosen);
  const Buffer<T> nearest2 = nearest_distances2(points, prototypes);
  double widest2 = least_length<T> * least_length<T>;
  for (Index k = 0; k < prototypes.count(); ++k) {
    const Buffer<T> own2 = nearest_distances2(points, prototypes.only(k));
    std::vector<std::pair<double, double>> members;
    for (Index i = 0; i < points.count(); ++i) {
      if (own2[i] == nearest2[i] && own2[i] > 0) members.emplace_back(own2[i], points.weight(i));
    }
    widest2 = std::max(widest2, weighted_median(std::move(members)));
  }
  const double freedom =
      is_shell(prototypes.model.kind) ? 1 : static_cast<double>(points.features());
  const double variance = 2 / (9 * freedom);  // Wilson and Hilferty's approximation
  return std::sqrt(widest2 * std::pow(1 + 3.3 * std::sqrt(variance) / (1 - variance), 3));
}

// The surest shells, with a noise distance if that was automatic. Clutter inside them is dropped,
// unless every point is meant to count.
template <class T>
Prototypes detect(PointSet<T>& points, Model model, Index count, std::uint64_t seed,
                  const Context& context) {
  // A known count without clutter needs only enough points for each shell.
  const bool is_simple = count != automatic && model.noise_distance == unbounded;
  const Index max_points = is_simple ? std::clamp<Index>(300 * count, 3000, 20'000) : 20'000;
  auto [shells, bands, clutter] = detect_shells(points, model, max_points, seed, context);
  bands.resize(count == automatic ? shells.count() : std::min(count, shells.count()));
  shells.values.resize(bands.size() * shells.width());
  if (model.noise_distance == unbounded) return shells;
  for (const Index point : clutter) points.weight(point) = 0;
  std::vector<Index> kept;
  for (Index point = 0; point < points.count(); ++point) {
    if (points.weight(point) > 0) kept.push_back(point);
  }
  points = points.subset(kept, context);
  if (model.noise_distance == automatic && !bands.empty()) {
    std::ranges::sort(bands);
    shells.model.noise_distance = 1.3 * bands[3 * bands.size() / 4];
  }
  return shells;
}

template <class T>
Fit finish(const Packed<T>& packed, Prototypes start, Stopping stopping, double spread,
           const Context& context) {
  if (start.model.noise_distance == automatic) {
    start.model.noise_distance = noise_distance_from(packed.points, start);
  }
  Fit fit = run_rounds(packed.points, std::move(start), stopping, spread, context);
  for (double& objective : fit.history) objective *= packed.frame.unit * packed.frame.unit;
  fit.prototypes = packed.frame.leave(std::move(fit.prototypes));
  return fit;
}

}  // namespace

template <class T>
Fit fit(const Points<T>& points, Model model, Index n_clusters, Starts starts, Stopping stopping,
        const Context& context) {
  check_model(model, points.features);
  check_stopping(stopping);
  const bool shells = is_shell(model.kind);
  require((n_clusters >= 1 || (shells && n_clusters == automatic)) && starts.n_init >= 1,
          "n_clusters and n_init must be at least 1");
  Packed<T> packed = pack(points, context);
  Prototypes detected = packed.frame.enter({model, points.features, {}});
  if (packed.points.count() == 0) return {{model, points.features, {}}, 0, true};
  const Extent extent = extent_of(packed.points, context);

  if (shells && (starts.n_init > 1 || n_clusters == automatic)) {
    detected = detect(packed.points, detected.model, n_clusters, starts.seed, context);
    const Index kept = detected.count();
    if (n_clusters == automatic && kept == 0) return {packed.frame.leave(detected), 0, true};
    // Among clutter the objective favours any shell that crosses much of it, so it cannot choose.
    if (n_clusters == automatic || (kept > 0 && model.noise_distance != unbounded)) {
      Random random(starts.seed, 0);
      detected = completed(packed.points, extent, detected, n_clusters, random, context);
      return finish(packed, std::move(detected), stopping, extent.spread, context);
    }
  }
  const double noise_distance = detected.model.noise_distance;
  if (noise_distance == automatic) {
    // Until there are clusters, an outlier is what lies far from the bulk, at the frame's origin.
    const Prototypes bulk{{}, points.features, std::vector<double>(points.features)};
    detected.model.noise_distance = shells ? unbounded : noise_distance_from(packed.points, bulk);
  }
  Prototypes start =
      start_on_a_sample(packed.points, extent, detected, n_clusters, starts, context);
  start.model.noise_distance = noise_distance;
  return finish(packed, std::move(start), stopping, extent.spread, context);
}

template <class T>
Fit fit_from(const Points<T>& points, Prototypes start, Stopping stopping, const Context& context) {
  check_prototypes(start, points.features);
  check_stopping(stopping);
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

#include "cluster/seeding.hpp"

#include <algorithm>
#include <cmath>
#include <limits>
#include <numeric>

#include "parallel.hpp"

namespace fuzzyseg {
namespace {

// Draws points in proportion to weight x cost: first a tile, then a point in it.
template <class T>
class Lottery {
 public:
  Lottery(const PointSet<T>& points, const T* costs, const Context& context)
      : points_(points), costs_(costs), ends_(points.n_tiles()) {
    Blocks{points.n_tiles(), 1024}.run(context, [&](Index, Index begin, Index end) {
      for (Index tile = begin; tile < end; ++tile) {
        const T* weights = &points.weight(tile * tile_size);
        T sums[8] = {};
        for (Index i = 0; i < tile_size; i += 8) {
          for (Index j = 0; j < 8; ++j) sums[j] += weights[i + j] * costs[tile * tile_size + i + j];
        }
        ends_[tile] = std::accumulate(sums, sums + 8, 0.0);
      }
    });
    std::partial_sum(ends_.begin(), ends_.end(), ends_.begin());
  }

  [[nodiscard]] double total() const { return ends_.back(); }

  // The point at this share, from 0 to below 1, of the total.
  [[nodiscard]] Index point_at(double share) const {
    const double target = std::min(share * total(), std::nextafter(total(), 0.0));
    const Index tile = std::ranges::upper_bound(ends_, target) - ends_.begin();
    double rest = target - (tile > 0 ? ends_[tile - 1] : 0);
    const T* weights = &points_.weight(tile * tile_size);
    Index chosen = 0;
    for (Index i = 0; i < tile_size && rest >= 0; ++i) {
      const T stake = weights[i] * costs_[tile * tile_size + i];
      if (stake > 0) chosen = i;
      rest -= stake;
    }
    return tile * tile_size + chosen;
  }

 private:
  const PointSet<T>& points_;
  const T* costs_;
  std::vector<double> ends_;
};

}  // namespace

template <class T>
PointSet<T> draw_sample(const PointSet<T>& points, const Extent& extent, Index size, Random& random,
                        const Context& context) {
  const Buffer<T> costs = nearest_distances2(points, extent.mean, context);
  const auto floor = static_cast<T>(std::max(extent.spread * extent.spread, 1e-20));
  Blocks{points.n_tiles() * tile_size, 65'536}.run(context, [&](Index, Index begin, Index end) {
    std::for_each(&costs[begin], costs.data() + end, [=](T& cost) { cost += floor; });
  });
  const Lottery<T> lottery(points, costs.data(), context);
  std::vector<Index> chosen(size);
  for (Index i = 0; i < size; ++i) {
    chosen[i] =
        lottery.point_at((static_cast<double>(i) + random.uniform()) / static_cast<double>(size));
  }
  PointSet<T> sample = points.subset(chosen);
  for (Index i = 0; i < size; ++i) sample.weight(i) = floor / costs[chosen[i]];
  return sample;
}

template <class T>
Prototypes seed_greedily(const PointSet<T>& points, const Greedy& greedy, Random& random,
                         const Context& context) {
  const Index padded = points.n_tiles() * tile_size;
  Prototypes seeds = greedy.given;
  Buffer<T> costs = nearest_distances2(points, seeds, context), best_costs(padded),
            trial_costs(padded);
  for (Index i = 0; i < padded; ++i) costs[i] = std::min(costs[i], static_cast<T>(greedy.max_cost));
  while (seeds.count() < greedy.count) {
    const Lottery<T> lottery(points, costs.data(), context);
    if (!(lottery.total() > 0)) break;
    double best_total = 0;
    std::vector<double> best;
    for (int trial = 0; trial < greedy.trials; ++trial) {
      Prototypes candidate{seeds.model, points.features(),
                           greedy.propose(lottery.point_at(random.uniform()))};
      const KernelPrototypes<T> row(candidate);
      const double total = cluster_kernels<T>().shorten(row.task(points.tile(0), points.n_tiles()),
                                                        costs.data(), trial_costs.data());
      if (trial > 0 && !(total < best_total)) continue;
      best_total = total;
      best = std::move(candidate.values);
      std::swap(best_costs, trial_costs);
    }
    seeds.values.insert(seeds.values.end(), best.begin(), best.end());
    std::swap(costs, best_costs);
  }
  return seeds;
}

template <class T>
Prototypes seed_centers(const PointSet<T>& points, Model model, Index count, Random& random,
                        const Context& context) {
  const Model hard{Kind::center, 1, model.noise_distance};
  const Greedy greedy{
      .given = {hard, points.features(), {}},
      .count = count,
      .trials = 2 + static_cast<int>(std::log(count)),
      // A million is beyond any distance inside a frame.
      .max_cost = std::pow(std::clamp(model.noise_distance, least_length<T>, 1e6), 2),
      .propose = [&](Index point) { return points.position(point); }};
  // One K-means round moves them off the points. With a large m, a centre on a point never leaves.
  Prototypes seeds = seed_greedily(points, greedy, random, context);
  seeds = run_rounds(points, std::move(seeds), {1, 0}, 0, context).prototypes;
  Prototypes start{model, points.features(), {}};
  for (Index k = 0; k < seeds.count(); ++k) {
    start.values.insert(start.values.end(), seeds.row(k), seeds.row(k + 1));
    for (Index f = 0; f < points.features() && model.kind == Kind::adaptive_center; ++f) {
      start.values.insert(start.values.end(), f, 0);  // each starts round
      start.values.push_back(1);
    }
  }
  return start;
}

#define FUZZYSEG_INSTANTIATE(T)                                                                  \
  template PointSet<T> draw_sample(const PointSet<T>&, const Extent&, Index, Random&,            \
                                   const Context&);                                              \
  template Prototypes seed_greedily(const PointSet<T>&, const Greedy&, Random&, const Context&); \
  template Prototypes seed_centers(const PointSet<T>&, Model, Index, Random&, const Context&);
FUZZYSEG_INSTANTIATE(float)
FUZZYSEG_INSTANTIATE(double)

}  // namespace fuzzyseg

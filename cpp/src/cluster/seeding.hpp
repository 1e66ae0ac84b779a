// Random choices that start a fit.
#pragma once

#include <functional>
#include <vector>

#include "cluster/random.hpp"
#include "cluster/rounds.hpp"

namespace fuzzyseg {

// A weighted sample that stands in for the points (Bachem, Lucic and Krause 2018). Far points are
// drawn more often, so a small, distant cluster is in it.
template <class T>
PointSet<T> draw_sample(const PointSet<T>& points, const Extent& extent, Index size, Random& random,
                        const Context& context);

struct Greedy {
  Prototypes given;  // to add to
  Index count;
  int trials;       // candidates for each prototype
  double max_cost;  // a point's squared distance counts up to this
  std::function<std::vector<double>(Index point)> propose;  // a prototype through the point
};

// Adds prototypes one by one, each the best of a few proposed at points drawn by their cost.
// Stops early once every point lies on a prototype.
template <class T>
Prototypes seed_greedily(const PointSet<T>& points, const Greedy& greedy, Random& random,
                         const Context& context);

// Greedy k-means++.
template <class T>
Prototypes seed_centers(const PointSet<T>& points, Model model, Index count, Random& random,
                        const Context& context);

}  // namespace fuzzyseg

// Alternating optimisation on packed points. Everything here is inside the points' frame.
#pragma once

#include <vector>

#include "cluster/point_set.hpp"

namespace fuzzyseg {

// Each cluster's sums, then the objective.
template <class T>
std::vector<double> sum_clusters(const PointSet<T>& points, const Prototypes& prototypes,
                                 const Context& context);

// Each point's squared distance to its nearest prototype, padded to whole tiles.
template <class T>
Buffer<T> nearest_distances2(const PointSet<T>& points, const Prototypes& prototypes,
                             const Context& context = {1});

struct Extent {
  Prototypes mean;
  double spread;  // the root-mean-square distance from it
};

template <class T>
Extent extent_of(const PointSet<T>& points, const Context& context);

template <class T>
Fit run_rounds(const PointSet<T>& points, Prototypes start, Stopping stopping, double spread,
               const Context& context);

}  // namespace fuzzyseg

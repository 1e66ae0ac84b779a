// Outlines with clutter inside, such as a coin's in an edge map.
//
// They hardly stand out from their inner side, so growing a shell misses them. But they are
// unbroken curves, and so can be found as the outer edges of connected sets of points.
#pragma once

#include <vector>

#include "cluster/point_set.hpp"

namespace fuzzyseg {

struct Island {
  std::vector<double> row;
  double band;  // the distance within which its outline's points lie
  std::vector<Index> outline;
  std::vector<Index> filling;
};

// For a geometric model. It finds none unless the points are dense on curves in a plane.
template <class T>
std::vector<Island> find_islands(const PointSet<T>& points, Model model, const Context& context);

}  // namespace fuzzyseg

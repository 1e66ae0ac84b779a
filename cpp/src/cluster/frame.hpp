// Coordinates in which points are near the origin and near unit size.
#pragma once

#include <cmath>
#include <vector>

#include "fuzzyseg/cluster.hpp"

namespace fuzzyseg {

// Inside a frame a point is (x - origin) / unit. Map coordinates then lose nothing and no square
// overflows. The unit is a power of two, which rounds nothing.
struct Frame {
  std::vector<double> origin;
  double unit = 1;

  [[nodiscard]] Prototypes enter(Prototypes prototypes) const;
  [[nodiscard]] Prototypes leave(Prototypes prototypes) const;
};

// The least length inside a frame whose square T holds with digits to spare.
template <class T>
constexpr double least_length = sizeof(T) == 4 ? 1e-16 : 1e-150;

// A frame that depends on the prototypes alone, and so is the same for every chunk of points.
Frame frame_of(const Prototypes& prototypes);

template <class T>
bool is_used(const Points<T>& points, Index point) {
  return !std::isnan(points.at(point, 0)) && (!points.weights || points.weights[point] > 0);
}

// The median of a few points: a mean could be dragged far from all the points but one.
template <class T>
std::vector<double> typical_point(const Points<T>& points);

double power_of_two_near(double size);

}  // namespace fuzzyseg

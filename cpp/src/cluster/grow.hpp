// Grows a ring or an ellipse from one point, along the curve that the point lies on.
#pragma once

#include <optional>
#include <vector>

#include "cluster/cells.hpp"
#include "cluster/random.hpp"

namespace fuzzyseg {

struct GrownShell {
  std::vector<double> row;
  double band = 0;      // the distance within which its points lie
  double evidence = 0;  // the log-likelihood ratio of that band against what flanks it
  double coverage = 0;
  std::vector<Index> members;
};

template <class T>
struct Ground {
  const Cells<T>& cells;
  const std::vector<std::uint8_t>& explained;  // points that are passed over
  Model model;                                 // a geometric one
  double spread;
  double spacing;      // the radius that holds a few neighbours
  double widest_view;  // the radius of a seed's first neighbourhood is from `spacing` to this
  double widest_band;
};

// Nothing, if no shell there is more than chance.
template <class T>
std::optional<GrownShell> grow_shell(const Ground<T>& ground, Index seed, Random& random);

// The sphere through some points, one after another and one more than they have features.
// Empty if they lie in a plane.
std::vector<double> sphere_through(std::span<const double> positions, Index features);

}  // namespace fuzzyseg

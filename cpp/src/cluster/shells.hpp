// The geometry of one ring or ellipse, from its row.
#pragma once

#include <span>
#include <utility>
#include <vector>

#include "fuzzyseg/cluster.hpp"
#include "fuzzyseg/spheroid.hpp"

namespace fuzzyseg {

inline bool is_ring(Kind kind) { return kind == Kind::paper_ring || kind == Kind::geometric_ring; }

inline bool is_geometric(Kind kind) {
  return kind == Kind::geometric_ring || kind == Kind::geometric_ellipse;
}

// The share of the outline that has points, from their positions, one after another.
double coverage(const Spheroid& shell, std::span<const double> positions);

}  // namespace fuzzyseg

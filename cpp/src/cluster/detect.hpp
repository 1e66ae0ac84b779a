// Finds the rings or ellipses in a point set, without their count and among clutter.
#pragma once

#include <cstdint>

#include "cluster/rounds.hpp"

namespace fuzzyseg {

struct Detection {
  Prototypes shells;           // the surest first
  std::vector<double> bands;   // within which each one's points lie
  std::vector<Index> clutter;  // points inside the shells that are no shell's
};

// Shells are grown on a sample of about `max_points`.
template <class T>
Detection detect_shells(const PointSet<T>& points, Model model, Index max_points,
                        std::uint64_t seed, const Context& context);

}  // namespace fuzzyseg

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

template <class T>
Detection detect_shells(const PointSet<T>& points, Model model, std::uint64_t seed,
                        const Context& context);

}  // namespace fuzzyseg

#pragma once

#include <cstdint>

#include "fuzzyseg/views.hpp"

namespace fuzzyseg {

// SplitMix64 (Steele, Lea and Flood 2014). It gives the same numbers on every platform, which the
// standard's distributions do not, and a stream costs nothing to start.
class Random {
 public:
  Random(std::uint64_t seed, Index stream)
      : state_(mixed(mixed(seed) + static_cast<std::uint64_t>(stream))) {}

  std::uint64_t bits() { return mixed(state_ += 0x9E3779B97F4A7C15U); }
  double uniform() { return static_cast<double>(bits() >> 11) * 0x1p-53; }
  Index below(Index count) { return static_cast<Index>(uniform() * static_cast<double>(count)); }

 private:
  static std::uint64_t mixed(std::uint64_t value) {
    value = (value ^ value >> 30) * 0xBF58476D1CE4E5B9U;
    value = (value ^ value >> 27) * 0x94D049BB133111EBU;
    return value ^ value >> 31;
  }

  std::uint64_t state_;
};

}  // namespace fuzzyseg

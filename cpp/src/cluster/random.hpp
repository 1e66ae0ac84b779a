#pragma once

#include <cstdint>
#include <random>

#include "fuzzyseg/views.hpp"

namespace fuzzyseg {

// The standard fixes the engine's output but not its distributions', so these are our own.
class Random {
 public:
  Random(std::uint64_t seed, Index stream)
      : engine_(seed + 0x9E3779B97F4A7C15U * static_cast<std::uint64_t>(stream)) {}

  double uniform() { return static_cast<double>(engine_() >> 11) * 0x1p-53; }
  Index below(Index count) { return static_cast<Index>(uniform() * static_cast<double>(count)); }

 private:
  std::mt19937_64 engine_;
};

}  // namespace fuzzyseg

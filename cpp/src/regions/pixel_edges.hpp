// The edges between pixels that share a face.
#pragma once

#include <algorithm>
#include <array>
#include <vector>

#include "fuzzyseg/views.hpp"
#include "simd/kernels.hpp"

namespace fuzzyseg {

// How far apart neighbours are in memory, along depth, height and width.
inline std::array<Index, 3> axis_steps(const Grid& grid) {
  return {grid.height * grid.width, grid.width, 1};
}

// Modes agree if their squared distance is at most this.
inline float squared_tolerance(double tolerance) {
  return static_cast<float>(std::min(tolerance * tolerance, 1e36));
}

// The edges from pixels [first, first + count) to their next neighbours along an axis.
struct EdgeRun {
  Index axis;
  Index first;
  Index step;
  Index count;
  const float* contrasts2;
};

// Calls function(run) for the edges that start in rows [begin, end).
template <class Function>
void for_each_edge_run(const Planes<const float>& planes, Index begin, Index end,
                       const Function& function) {
  const Grid& grid = planes.grid;
  const std::array<Index, 3> steps = axis_steps(grid);
  std::vector<float> contrasts2(grid.width);
  for (Index row = begin; row < end; ++row) {
    const std::array<bool, 3> has_next{row / grid.height + 1 < grid.depth,
                                       row % grid.height + 1 < grid.height, grid.width > 1};
    for (Index axis = 0; axis < 3; ++axis) {
      if (!has_next[axis]) continue;
      const EdgeRun run{axis, row * grid.width, steps[axis], grid.width - (axis == 2 ? 1 : 0),
                        contrasts2.data()};
      const float* pixels = planes.data + run.first;
      simd::kernels().contrast(pixels, pixels + run.step, planes.channels, grid.size(), run.count,
                               contrasts2.data());
      function(run);
    }
  }
}

}  // namespace fuzzyseg

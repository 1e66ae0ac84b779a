// The layers of the boundary network. Lanes run through a plane's pixels, across the ends of rows.
#pragma once

#include "simd/vectors.hpp"

namespace fuzzyseg::simd::FUZZYSEG_TIER {

// Some pixels' neighbours, which are 0 outside the picture.
struct Neighborhood {
  const LayerTask& task;
  Index first;

  [[nodiscard]] XSIMD_INLINE Floats at(Index plane, Index dy, Index dx) const {
    return Floats::load_unaligned(task.input + plane * task.plane_stride + first + dy * task.width +
                                  dx);
  }
  // 0 where the column dx to the side would wrap around, and else 1.
  [[nodiscard]] XSIMD_INLINE Floats inside(Index dx) const {
    return Floats::load_unaligned(task.has_left + first + (dx > 0 ? 1 : 0));
  }
};

// A 4 x 4 convolution of stride 2. The input is (3 planes, 2 row phases, 2 column phases).
inline void stem(const LayerTask& task) {
  constexpr Index taps = 48, n_rectified = 8;
  for (Index first = 0; first < task.size; first += lanes) {
    const Neighborhood around{task, first};
    Floats sums[layer_width];
    for (Index u = 0; u < layer_width; ++u) sums[u] = task.weights[u * (taps + 1) + taps];
    for (Index tap = 0; tap < taps; ++tap) {
      const Index row = tap / 4 % 4 + 1, column = tap % 4 + 1;  // from the previous patch's corner
      const Index dx = column / 2 - 1;
      Floats value = around.at(tap / 16 * 4 + row % 2 * 2 + column % 2, row / 2 - 1, dx);
      if (dx != 0) value *= around.inside(dx);
      for (Index u = 0; u < layer_width; ++u) {
        sums[u] = fma(value, Floats(task.weights[u * (taps + 1) + tap]), sums[u]);
      }
    }
    for (Index u = 0; u < layer_width; ++u) {
      (u < n_rectified ? abs(sums[u]) : sums[u])
          .store_aligned(task.output + u * task.plane_stride + first);
    }
  }
}

// x + mix |filter x|, with one 3 x 3 filter for each plane.
inline void block(const LayerTask& task) {
  const float* mix = task.weights + layer_width * 10;
  for (Index first = 0; first < task.size; first += lanes) {
    const Neighborhood around{task, first};
    Floats sums[layer_width];
    for (Index u = 0; u < layer_width; ++u) sums[u] = around.at(u, 0, 0);
    for (Index plane = 0; plane < layer_width; ++plane) {
      const float* filter = task.weights + plane * 10;
      const auto column = [&](Index dx) {
        return fma(around.at(plane, -1, dx), Floats(filter[1 + dx]),
                   fma(around.at(plane, 0, dx), Floats(filter[4 + dx]),
                       around.at(plane, 1, dx) * filter[7 + dx]));
      };
      const Floats response = abs(fma(column(-1), around.inside(-1),
                                      fma(column(1), around.inside(1), column(0) + filter[9])));
      for (Index u = 0; u < layer_width; ++u) {
        sums[u] = fma(response, Floats(mix[u * layer_width + plane]), sums[u]);
      }
    }
    for (Index u = 0; u < layer_width; ++u)
      sums[u].store_aligned(task.output + u * task.plane_stride + first);
  }
}

}  // namespace fuzzyseg::simd::FUZZYSEG_TIER

// Copies points into tiles. The loops are plain, for the compiler to vectorise with each tier's
// shuffles.
#pragma once

#include "simd/vectors.hpp"

namespace fuzzyseg::simd::FUZZYSEG_TIER {

// Stride is the points' own if that is small, so that the compiler knows it, and else 0.
template <class T, Index Stride = 4>
void fill(const Points<T>& points, const double* origin, double scale, T* tile) {
  if constexpr (Stride > 0) {
    if (points.point_stride != Stride) return fill<T, Stride - 1>(points, origin, scale, tile);
  }
  const Index stride = Stride > 0 ? Stride : points.point_stride;
  for (Index f = 0; f < points.features; ++f) {
    const T* __restrict from = points.data + f * points.feature_stride;
    T* __restrict to = tile + f * tile_size;
    const double start = origin[f];
    for (Index i = 0; i < points.count; ++i)
      to[i] = static_cast<T>((from[i * stride] - start) * scale);
  }
}

}  // namespace fuzzyseg::simd::FUZZYSEG_TIER

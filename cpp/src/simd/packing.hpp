// Copies points into tiles. The loops are plain, for the compiler to vectorise with each tier's
// shuffles.
#pragma once

#include "simd/vectors.hpp"

namespace fuzzyseg::simd::FUZZYSEG_TIER {

// Points that are Features numbers in a row. The compiler must know that count.
template <Index Features, class T>
void fill_from_rows(const T* __restrict rows, Index count, const double* __restrict origin,
                    double scale, T* __restrict tile) {
  for (Index i = 0; i < count; ++i) {
    for (Index f = 0; f < Features; ++f)
      tile[f * tile_size + i] = static_cast<T>((rows[i * Features + f] - origin[f]) * scale);
  }
}

template <class T>
void fill(const Points<T>& points, const double* origin, double scale, T* tile) {
  const Index count = points.count, stride = points.point_stride;
  if (stride == points.features && points.feature_stride == 1) {
    if (stride == 2) return fill_from_rows<2>(points.data, count, origin, scale, tile);
    if (stride == 3) return fill_from_rows<3>(points.data, count, origin, scale, tile);
    if (stride == 4) return fill_from_rows<4>(points.data, count, origin, scale, tile);
  }
  for (Index f = 0; f < points.features; ++f, tile += tile_size) {
    const T* values = points.data + f * points.feature_stride;
    if (stride == 1) {
      fill_from_rows<1>(values, count, origin + f, scale, tile);
      continue;
    }
    const double start = origin[f];
    for (Index i = 0; i < count; ++i)
      tile[i] = static_cast<T>((values[i * stride] - start) * scale);
  }
}

}  // namespace fuzzyseg::simd::FUZZYSEG_TIER

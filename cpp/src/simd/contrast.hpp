// The colour difference across pixel edges, for labelling and the region graph.
#pragma once

#include "simd/vectors.hpp"

namespace fuzzyseg::simd::FUZZYSEG_TIER {

inline void contrast(const float* first, const float* second, Index channels, Index channel_stride,
                     Index count, float* distances2) {
  const auto distance2_at = [&](Index x, auto load) {
    Floats sum = 0.0F;
    for (Index at = x; at < x + channels * channel_stride; at += channel_stride) {
      const Floats difference = load(first + at) - load(second + at);
      sum = fma(difference, difference, sum);
    }
    return sum;
  };
  if (count < lanes) {
    // Still in vectors, so that an edge has the same bits in a narrow tile as in a wide one.
    for (Index x = 0; x < count; ++x) {
      distances2[x] = distance2_at(x, [](const float* at) { return Floats(*at); }).first();
    }
    return;
  }
  for (Index next = 0; next < count; next += lanes) {
    const Index x = next + lanes <= count ? next : count - lanes;
    distance2_at(x, [](const float* at) {
      return Floats::load_unaligned(at);
    }).store_unaligned(distances2 + x);
  }
}

}  // namespace fuzzyseg::simd::FUZZYSEG_TIER

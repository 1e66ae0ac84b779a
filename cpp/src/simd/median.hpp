// A weighted median of labels, with one pixel in each lane.
#pragma once

#include "simd/vectors.hpp"

namespace fuzzyseg::simd::FUZZYSEG_TIER {

struct Vote {
  Floats label, weight;
};

// Bisects the labels' range for the lowest label that has half of the weight at or under it.
XSIMD_INLINE Floats median_of(const Vote* votes, Index count, Floats low, Floats high,
                              Floats half) {
  while (any(low < high)) {
    const Floats middle = floor((low + high) * 0.5F);
    Floats even = 0.0F, odd = 0.0F;
    for (Index i = 0; i + 1 < count; i += 2) {
      even = add_if(votes[i].label <= middle, even, votes[i].weight);
      odd = add_if(votes[i + 1].label <= middle, odd, votes[i + 1].weight);
    }
    // A ball has an odd number of pixels.
    even = add_if(votes[count - 1].label <= middle, even, votes[count - 1].weight);
    const auto enough = even + odd >= half;
    high = select(enough, middle, high);
    low = select(enough, low, min(middle + 1.0F, high));
  }
  return high;
}

inline void median(const MedianTask& task, float* scratch, float* medians) {
  auto* votes = reinterpret_cast<Vote*>(scratch);
  for (Index x = 0; x < task.width; x += lanes) {
    const auto load = [&](Index plane, Index offset) {
      return Floats::load_unaligned(task.pixels + plane * task.plane_stride + x + offset);
    };
    Floats low = 1e9F, high = 0.0F, total = 0.0F;
    for (Index i = 0; i < task.n_offsets; ++i) {
      Floats distance2 = 0.0F;
      for (Index c = 0; c < task.channels; ++c) {
        const Floats difference = load(c, task.offsets[i]) - load(c, 0);
        distance2 = fma(difference, difference, distance2);
      }
      const Floats unlike = fma(distance2, Floats(task.sharpness), Floats(1));
      const auto present = !isnan(unlike);
      votes[i] = {load(task.channels, task.offsets[i]),
                  select(present, 1.0F / (unlike * unlike), Floats(0))};
      low = select(present, min(low, votes[i].label), low);
      high = select(present, max(high, votes[i].label), high);
      total += votes[i].weight;
    }
    median_of(votes, task.n_offsets, min(low, high), high, 0.5F * total).store_aligned(medians + x);
  }
}

}  // namespace fuzzyseg::simd::FUZZYSEG_TIER

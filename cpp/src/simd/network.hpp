// A perceptron, with one example in each lane.
#pragma once

#include "simd/vectors.hpp"

namespace fuzzyseg::simd::FUZZYSEG_TIER {

// Writes Count units, whose rows of a bias and n_inputs weights start at `weights`.
template <Index Count>
XSIMD_INLINE void add_up(const float* weights, const Floats* inputs, Index n_inputs,
                         Floats* units) {
  Floats sums[Count];
  for (Index u = 0; u < Count; ++u) sums[u] = weights[u * (n_inputs + 1)];
  for (Index i = 0; i < n_inputs; ++i) {
    for (Index u = 0; u < Count; ++u) {
      sums[u] = fma(inputs[i], Floats(weights[u * (n_inputs + 1) + i + 1]), sums[u]);
    }
  }
  for (Index u = 0; u < Count; ++u) units[u] = sums[u];
}

inline void score(const NetworkTask& task, const float* cues, Index count, float* scores) {
  Floats values[2][max_units];
  for (Index first = 0; first < count; first += lanes) {
    Floats* inputs = values[0];
    Index n_inputs = task.n_cues;
    for (Index i = 0; i < n_inputs; ++i) {
      inputs[i] = xsimd::log(Floats::load_aligned(cues + i * max_lanes + first) + task.floors[i]);
    }
    const float* weights = task.weights;
    for (Index layer = 0; layer < task.n_layers; ++layer) {
      Floats* units = values[(layer + 1) % 2];
      for (Index u = 0; u < task.widths[layer]; u += 8, weights += 8 * (n_inputs + 1)) {
        add_up<8>(weights, inputs, n_inputs, units + u);
      }
      inputs = units;
      n_inputs = task.widths[layer];
      for (Index u = 0; u < n_inputs; ++u) units[u] = max(units[u], Floats(0));
    }
    Floats logit;
    add_up<1>(weights, inputs, n_inputs, &logit);
    (1.0F / (1.0F + xsimd::exp(-logit))).store_aligned(scores + first);
  }
}

// Bhattacharyya's overlap of two histograms, and how much of the first the second explains.
inline void compare_histograms(const float* first, const float* second, Index bins,
                               float* results) {
  Floats overlap = 0.0F, surprise = 0.0F;
  for (Index bin = 0; bin < bins; bin += lanes) {
    const Floats p = Floats::load_unaligned(first + bin);
    const Floats q = Floats::load_unaligned(second + bin);
    overlap += sqrt(p * q);
    surprise += p * p / (p + 8.0F * q + 1e-9F);
  }
  results[0] = reduce_add(overlap);
  results[1] = reduce_add(surprise);
}

}  // namespace fuzzyseg::simd::FUZZYSEG_TIER

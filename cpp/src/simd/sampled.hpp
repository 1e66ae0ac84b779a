// Mean shift in colour alone, over a sample of a window that stays on its pixel.
// All windows then have one shape, so lanes can run across pixels, and no sum crosses them.
#pragma once

#include "simd/window.hpp"

namespace fuzzyseg::simd::FUZZYSEG_TIER {

// Moves the colours of the pixels that are `moving`, and returns the squared length of the step.
template <int Channels, bool Gaussian>
XSIMD_INLINE Floats step_in_color(const FilterTask& task, const float* pixels,
                                  Floats::batch_bool_type moving, Floats* color, Floats* spare) {
  const Index channels = Channels > 0 ? Channels : task.channels;
  PerChannel<Channels> shift(spare);
  for (Index c = 0; c < channels; ++c) shift.values[c] = 0.0F;
  Floats weight = 0.0F;
  for (Index i = 0; i < task.n_samples; ++i) {
    const Sample& sample = task.samples[i];
    const auto in_space = [&] { return Floats(sample.distance2); };
    add_points<Gaussian>(task, channels, pixels + sample.offset, Floats::batch_bool_type(true),
                         in_space, color, shift.values, weight);
  }
  const Floats scale = select(moving & (weight > 0.0F), 1.0F / weight, Floats(0));
  Floats step2 = 0.0F;
  for (Index c = 0; c < channels; ++c) {
    const Floats step = shift.values[c] * scale;
    color[c] += step;
    step2 = fma(step, step, step2);
  }
  return step2;
}

template <int Channels, bool Gaussian>
void filter_sampled(const FilterTask& task, float* scratch) {
  const Index channels = Channels > 0 ? Channels : task.channels;
  auto* spare = reinterpret_cast<Floats*>(scratch);
  PerChannel<Channels> color(spare + channels);
  for (Index y = 0; y < task.height; ++y) {
    for (Index x = 0; x < task.width; x += lanes) {
      const float* pixels = task.pixels + y * task.strides[1] + x;
      for (Index c = 0; c < channels; ++c)
        color.values[c] = Floats::load_unaligned(pixels + c * task.channel_stride);
      Floats::batch_bool_type moving(true);
      for (int round = 0; round < task.max_iter && any(moving); ++round) {
        moving = step_in_color<Channels, Gaussian>(task, pixels, moving, color.values, spare) >
                 task.tol2 * task.range_radius2;
      }
      for (Index c = 0; c < channels; ++c) {
        float* modes = task.modes + c * task.modes_channel_stride + y * task.modes_row_stride + x;
        color.values[c].store_unaligned(x + lanes <= task.width ? modes : scratch);
        for (Index i = 0; x + lanes > task.width && x + i < task.width; ++i) modes[i] = scratch[i];
      }
    }
  }
}

}  // namespace fuzzyseg::simd::FUZZYSEG_TIER

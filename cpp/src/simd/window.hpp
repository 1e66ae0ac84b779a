// The sums over one mean-shift window: eq. 8 and 9 of Patel, Yadav and Ambrelli.
// Lanes run along a row of the image. Positions are offsets from the pixel being filtered.
#pragma once

#include <math.h>  // NOLINT(modernize-deprecated-headers): sqrtf is C's, so no tier can own it

#include "simd/power.hpp"

namespace fuzzyseg::simd::FUZZYSEG_TIER {

// A vector for each channel: in registers if their count is known when compiling, else in scratch.
template <int Channels>
struct PerChannel {
  Floats values[Channels];
  XSIMD_INLINE explicit PerChannel(Floats* /*scratch*/) {}
};

template <>
struct PerChannel<0> {
  Floats* values;
  XSIMD_INLINE explicit PerChannel(Floats* scratch) : values(scratch) {}
};

// The windows of one vector of pixels, with one entry a pixel.
struct Windows {
  alignas(64) float center[3][lanes];
  alignas(64) std::int32_t first[3][lanes];  // the box around the window, inclusive
  alignas(64) std::int32_t last[3][lanes];
  alignas(64) std::int32_t home[lanes];  // the pixel's place in FilterTask::pixels
  float* color;                          // (channels, lanes)
  float* row_room;  // (rows of the box, lanes): the squared radius less the row's squared offset
  // The results, as (weight, three positions, channels; lanes). Each is yet to be summed across.
  Floats* sums;
  Floats* spare;  // two vectors a channel
};

constexpr Index weight_sum = 0;
constexpr Index position_sums = 1;
constexpr Index color_sums = 4;

// One vector's width of one slice of a window.
struct Strip {
  const float* pixels;    // its top row
  const float* row_room;  // and that row's entry
  Index rows;
  Floats offset2;  // each lane's squared distance from the centre, leaving out the row's part
};

struct StripSums {
  Floats weight = 0.0F;
  Floats running = 0.0F;  // counts each point once for every row from its own to the last
};

// Adds the points that are `near` and in range: their weights, and their weighted differences from
// `color`. Only the Gaussian asks for their squared distances in space.
template <bool Gaussian, class Spatial2>
XSIMD_INLINE void add_points(const FilterTask& task, Index channels, const float* points,
                             Floats::batch_bool_type near, const Spatial2& spatial2,
                             const Floats* color, Floats* shift, Floats& weight) {
  const auto difference = [&](Index c) {
    return Floats::load_unaligned(points + c * task.channel_stride) - color[c];
  };
  Floats distance2 = difference(0) * difference(0);
  for (Index c = 1; c < channels; ++c) distance2 = fma(difference(c), difference(c), distance2);
  const auto inside = near & (distance2 <= task.range_radius2);
  Floats kernel = 1.0F;
  if constexpr (Gaussian) {
    constexpr float rate = -2.88539008F;  // exp(-2 x) in base 2
    kernel = two_to_the(fma(spatial2(), Floats(rate / task.spatial_radius2),
                            distance2 * (rate / task.range_radius2)));
  }
  for (Index c = 0; c < channels; ++c) {
    shift[c] = add_if(inside, shift[c], Gaussian ? kernel * difference(c) : difference(c));
  }
  weight = add_if(inside, weight, kernel);
}

// Adds the strip's weighted colour differences to `shift`.
template <bool Gaussian>
XSIMD_INLINE StripSums sum_strip(const FilterTask& task, Index channels, Strip strip,
                                 const Floats* color, Floats* shift) {
  StripSums sums;
  for (Index y = 0; y < strip.rows; ++y, strip.pixels += task.strides[1], strip.row_room += lanes) {
    const auto spatial2 = [&] { return strip.offset2 + (task.spatial_radius2 - *strip.row_room); };
    add_points<Gaussian>(task, channels, strip.pixels, strip.offset2 <= *strip.row_room, spatial2,
                         color, shift, sums.weight);
    sums.running += sums.weight;
  }
  return sums;
}

// Narrows [top, bottom] to the rows that a strip this far from the centre can have in the window.
XSIMD_INLINE void trim_rows(const FilterTask& task, float center, float across, float along,
                            Index& top, Index& bottom) {
  const float room = task.spatial_radius2 - across * across - (along > 0 ? along * along : 0);
  if (room > 0.8F * task.spatial_radius2) return;
  const float half_height = sqrtf(room > 0 ? room : 0) / task.spacing[1] + 0.01F;
  const auto first = static_cast<Index>(ceilf(center - half_height));
  const auto last = static_cast<Index>(floorf(center + half_height));
  top = first > top ? first : top;
  bottom = last < bottom ? last : bottom;
}

template <int Channels, bool Gaussian>
XSIMD_INLINE void sum_window(const FilterTask& task, const Windows& windows, Index pixel) {
  const Index channels = Channels > 0 ? Channels : task.channels;
  PerChannel<Channels> color(windows.spare);
  PerChannel<Channels> shift(windows.spare + channels);
  for (Index c = 0; c < channels; ++c) {
    color.values[c] = windows.color[c * lanes + pixel];
    shift.values[c] = 0.0F;
  }
  const Index box_top = windows.first[1][pixel];
  Floats total = 0.0F, sum_z = 0.0F, sum_y = 0.0F, sum_x = 0.0F;
  for (Index z = windows.first[0][pixel]; z <= windows.last[0][pixel]; ++z) {
    const float across = (static_cast<float>(z) - windows.center[0][pixel]) * task.spacing[0];
    for (Index x = windows.first[2][pixel]; x <= windows.last[2][pixel]; x += lanes) {
      const Floats columns = lane_numbers() + static_cast<float>(x);
      const Floats along = (columns - windows.center[2][pixel]) * task.spacing[2];
      Index top = box_top;
      Index bottom = windows.last[1][pixel];
      trim_rows(task, windows.center[1][pixel], across, along.first(), top, bottom);
      const Strip strip{
          task.pixels + windows.home[pixel] + z * task.strides[0] + top * task.strides[1] + x,
          windows.row_room + (top - box_top) * lanes + pixel, bottom - top + 1,
          fma(along, along, Floats(across * across))};
      const auto [weight, running] =
          sum_strip<Gaussian>(task, channels, strip, color.values, shift.values);
      total += weight;
      sum_z = fma(weight, Floats(static_cast<float>(z)), sum_z);
      sum_y = fma(weight, Floats(static_cast<float>(bottom + 1)), sum_y - running);
      sum_x = fma(weight, columns, sum_x);
    }
  }
  Floats* sums = windows.sums + pixel;
  sums[weight_sum * lanes] = total;
  sums[position_sums * lanes] = sum_z;
  sums[(position_sums + 1) * lanes] = sum_y;
  sums[(position_sums + 2) * lanes] = sum_x;
  for (Index c = 0; c < channels; ++c) sums[(color_sums + c) * lanes] = shift.values[c];
}

}  // namespace fuzzyseg::simd::FUZZYSEG_TIER

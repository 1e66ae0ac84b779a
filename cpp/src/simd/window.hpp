// The sums over one mean-shift window: eq. 8 and 9 of Patel, Yadav and Ambrelli.
// Lanes run along a row of the image. Positions are offsets from the pixel being filtered.
#pragma once

#include <math.h>  // NOLINT(modernize-deprecated-headers): sqrtf is C's, so no tier can own it

#include "simd/vectors.hpp"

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
  alignas(64) float centre[3][lanes];
  alignas(64) std::int32_t first[3][lanes];  // the box around the window, inclusive
  alignas(64) std::int32_t last[3][lanes];
  alignas(64) std::int32_t home[lanes];  // the pixel's place in FilterTask::pixels
  float* colour;                         // (channels, lanes)
  float* row_room;  // (rows of the box, lanes): the squared radius less the row's squared offset
  // The results, as (weight, three positions, channels; lanes). Each is yet to be summed across.
  Floats* sums;
  Floats* spare;  // two vectors a channel
};

constexpr Index weight_sum = 0;
constexpr Index position_sums = 1;
constexpr Index colour_sums = 4;

// Narrows [first, last] to the rows that a strip can have inside the window.
XSIMD_INLINE void trim_rows(float centre, float half_height, Index& first, Index& last) {
  const float margin = half_height + 0.01F;
  const auto top = static_cast<Index>(ceilf(centre - margin));
  const auto bottom = static_cast<Index>(floorf(centre + margin));
  first = top > first ? top : first;
  last = bottom < last ? bottom : last;
}

template <int Channels, bool Gaussian>
XSIMD_INLINE void sum_window(const FilterTask& task, const Windows& windows, Index pixel) {
  const Index channels = Channels > 0 ? Channels : task.channels;
  PerChannel<Channels> colour(windows.spare);
  PerChannel<Channels> shift(windows.spare + channels);
  for (Index c = 0; c < channels; ++c) {
    colour.values[c] = windows.colour[c * lanes + pixel];
    shift.values[c] = 0.0F;
  }
  // exp(-2 d^2 / radius^2), in base 2
  const float spatial_rate = -2.88539008F / task.spatial_radius2;
  const float range_rate = -2.88539008F / task.range_radius2;
  const Index box_top = windows.first[1][pixel];
  Floats total = 0.0F, sum_z = 0.0F, sum_y = 0.0F, sum_x = 0.0F;

  for (Index z = windows.first[0][pixel]; z <= windows.last[0][pixel]; ++z) {
    const float across = (static_cast<float>(z) - windows.centre[0][pixel]) * task.spacing[0];
    for (Index x = windows.first[2][pixel]; x <= windows.last[2][pixel]; x += lanes) {
      const Floats columns = lane_numbers() + static_cast<float>(x);
      const Floats along = (columns - windows.centre[2][pixel]) * task.spacing[2];
      const Floats offset2 = fma(along, along, Floats(across * across));

      Index top = box_top;
      Index bottom = windows.last[1][pixel];
      const float gap = along.first() > 0 ? along.first() : 0;
      const float room = task.spatial_radius2 - across * across - gap * gap;
      if (room < 0.8F * task.spatial_radius2) {
        trim_rows(windows.centre[1][pixel], sqrtf(room > 0 ? room : 0) / task.spacing[1], top,
                  bottom);
      }

      const float* row =
          task.pixels + windows.home[pixel] + z * task.strides[0] + top * task.strides[1] + x;
      const float* row_room = windows.row_room + (top - box_top) * lanes + pixel;
      Floats weight = 0.0F;
      Floats running = 0.0F;  // counts each point once for every row from its own to the last
      for (Index y = top; y <= bottom; ++y, row += task.strides[1], row_room += lanes) {
        const auto difference = [&](Index c) {
          return Floats::load_unaligned(row + c * task.channel_stride) - colour.values[c];
        };
        Floats distance2 = difference(0) * difference(0);
        for (Index c = 1; c < channels; ++c)
          distance2 = fma(difference(c), difference(c), distance2);
        const auto inside = (offset2 <= *row_room) & (distance2 <= task.range_radius2);
        Floats kernel = 1.0F;
        if constexpr (Gaussian) {
          const Floats spatial2 = offset2 + (task.spatial_radius2 - *row_room);
          const Floats exponent = fma(spatial2, Floats(spatial_rate), distance2 * range_rate);
          kernel = xsimd::exp2(select(inside, exponent, Floats(0)));
        }
        for (Index c = 0; c < channels; ++c) {
          shift.values[c] =
              add_if(inside, shift.values[c], Gaussian ? kernel * difference(c) : difference(c));
        }
        weight = add_if(inside, weight, kernel);
        running += weight;
      }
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
  for (Index c = 0; c < channels; ++c) sums[(colour_sums + c) * lanes] = shift.values[c];
}

}  // namespace fuzzyseg::simd::FUZZYSEG_TIER

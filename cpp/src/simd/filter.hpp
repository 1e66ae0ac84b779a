// Mean shift for a rectangle of pixels, round by round (eq. 10).
//
// Windows are summed one at a time. All else works on a vector of pixels, so that the sums across
// lanes and the divisions are shared. Pixels that have settled leave the list after each round.
#pragma once

#include "simd/sampled.hpp"
#include "simd/window.hpp"

namespace fuzzyseg::simd::FUZZYSEG_TIER {

// The pixels still moving, one array a field. Places are whole numbers, exact as floats.
struct Climbers {
  enum Field : std::uint8_t { row = 0, column = 1, center = 2, color = 5 };

  float* data;
  Index capacity;

  [[nodiscard]] XSIMD_INLINE float* field(Index index) const { return data + index * capacity; }
  [[nodiscard]] XSIMD_INLINE Floats load(Index index, Index first) const {
    return Floats::load_aligned(field(index) + first);
  }
};

XSIMD_INLINE Index climber_capacity(const FilterTask& task) {
  return (task.height * task.width / lanes + 2) * lanes;
}

XSIMD_INLINE Index box_rows(const FilterTask& task) {
  return static_cast<Index>(2 * task.reach[1]) + 2;
}

inline Index filter_scratch(const FilterTask& task) {
  const Index vectors = 3 * task.channels + box_rows(task) + (color_sums + task.channels) * lanes;
  return vectors * lanes + (Climbers::color + task.channels) * climber_capacity(task);
}

// Lists the pixels that have data, and marks the others in the output.
inline Index start_climbers(const FilterTask& task, const Climbers& climbers) {
  const Index n_values = (Climbers::color + task.channels) * climbers.capacity;
  for (Index i = 0; i < n_values; ++i) climbers.data[i] = 0;
  Index count = 0;
  for (Index y = 0; y < task.height; ++y) {
    for (Index x = 0; x < task.width; x += lanes) {
      const float* pixel = task.pixels + y * task.strides[1] + x;
      const Floats columns = lane_numbers() + static_cast<float>(x);
      const Selection present((columns < static_cast<float>(task.width)) &
                              !isnan(Floats::load_unaligned(pixel)));
      const auto append = [&](Index field, Floats values) {
        present.store(values, climbers.field(field) + count);
      };
      append(Climbers::row, static_cast<float>(y));
      append(Climbers::column, columns);
      for (Index c = 0; c < task.channels; ++c) {
        append(Climbers::color + c, Floats::load_unaligned(pixel + c * task.channel_stride));
      }
      count += present.count;
    }
    for (Index c = 0; c < task.channels; ++c) {
      float* modes = task.modes + c * task.modes_channel_stride + y * task.modes_row_stride;
      for (Index x = 0; x < task.width; ++x) modes[x] = NAN;
    }
  }
  return count;
}

XSIMD_INLINE void place_windows(const FilterTask& task, const Climbers& climbers, Index first,
                                Windows& windows) {
  Floats top_offset;
  for (Index axis = 0; axis < 3; ++axis) {
    const Floats center = climbers.load(Climbers::center + axis, first);
    const Floats low = ceil(center - task.reach[axis]);
    center.store_aligned(windows.center[axis]);
    to_int(low).store_aligned(windows.first[axis]);
    to_int(floor(center + task.reach[axis])).store_aligned(windows.last[axis]);
    if (axis == 1) top_offset = low - center;
  }
  for (Index y = 0; y < box_rows(task); ++y) {
    const Floats offset = (top_offset + static_cast<float>(y)) * task.spacing[1];
    fnma(offset, offset, Floats(task.spatial_radius2)).store_aligned(windows.row_room + y * lanes);
  }
  (to_int(climbers.load(Climbers::row, first)) * static_cast<std::int32_t>(task.strides[1]) +
   to_int(climbers.load(Climbers::column, first)))
      .store_aligned(windows.home);
  for (Index c = 0; c < task.channels; ++c) {
    climbers.load(Climbers::color + c, first).store_aligned(windows.color + c * lanes);
  }
}

// Moves each pixel to its window's mean, and returns the squared length of the step in radii.
XSIMD_INLINE Floats move_to_means(const FilterTask& task, const Windows& windows,
                                  const Climbers& climbers, Index first) {
  const auto sum = [&](Index index) { return sum_each(windows.sums + index * lanes); };
  const Floats weight = sum(weight_sum);
  const auto has_points = weight > 0.0F;
  Floats spatial2 = 0.0F;
  for (Index axis = 0; axis < 3; ++axis) {
    if (task.reach[axis] == 0) continue;
    const Floats before = Floats::load_aligned(windows.center[axis]);
    const Floats mean = select(has_points, sum(position_sums + axis) / weight, before);
    const Floats after = min(max(mean, Floats(-task.travel[axis])), Floats(task.travel[axis]));
    after.store_aligned(climbers.field(Climbers::center + axis) + first);
    const Floats step = (after - before) * task.spacing[axis];
    spatial2 = fma(step, step, spatial2);
  }
  Floats range2 = 0.0F;
  for (Index c = 0; c < task.channels; ++c) {
    const Floats step = select(has_points, sum(color_sums + c) / weight, Floats(0));
    (climbers.load(Climbers::color + c, first) + step)
        .store_aligned(climbers.field(Climbers::color + c) + first);
    range2 = fma(step, step, range2);
  }
  return spatial2 / task.spatial_radius2 + range2 / task.range_radius2;
}

XSIMD_INLINE void write_mode(const FilterTask& task, const Climbers& climbers, Index climber) {
  float* mode = task.modes +
                static_cast<Index>(climbers.field(Climbers::row)[climber]) * task.modes_row_stride +
                static_cast<Index>(climbers.field(Climbers::column)[climber]);
  for (Index c = 0; c < task.channels; ++c) {
    mode[c * task.modes_channel_stride] = climbers.field(Climbers::color + c)[climber];
  }
}

template <int Channels, bool Gaussian>
void filter_with(FilterTask task, float* scratch) {
  if constexpr (Channels > 0) task.channels = Channels;
  if (task.n_samples > 0) return filter_sampled<Channels, Gaussian>(task, scratch);
  Windows windows;
  windows.color = scratch;
  windows.row_room = windows.color + task.channels * lanes;
  windows.spare = reinterpret_cast<Floats*>(windows.row_room + box_rows(task) * lanes);
  windows.sums = windows.spare + 2 * task.channels;
  const Index n_sums = (color_sums + task.channels) * lanes;
  for (Index i = 0; i < n_sums; ++i) windows.sums[i] = 0.0F;
  const Climbers climbers{reinterpret_cast<float*>(windows.sums + n_sums), climber_capacity(task)};

  Index count = start_climbers(task, climbers);
  for (int rounds_left = task.max_iter; count > 0; --rounds_left) {
    Index kept = 0;
    for (Index first = 0; first < count; first += lanes) {
      const Index used = count - first < lanes ? count - first : lanes;
      place_windows(task, climbers, first, windows);
      for (Index pixel = 0; pixel < used; ++pixel) {
        sum_window<Channels, Gaussian>(task, windows, pixel);
      }
      const Floats step2 = move_to_means(task, windows, climbers, first);
      const auto in_use = lane_numbers() < static_cast<float>(used);
      const auto goes_on = step2 > (rounds_left > 1 ? task.tol2 : INFINITY);
      const Selection settled(in_use & !goes_on);
      const Selection moving(in_use & goes_on);
      for (Index i = 0; i < settled.count; ++i) write_mode(task, climbers, first + settled.lane[i]);
      for (Index field = 0; field < Climbers::color + task.channels; ++field) {
        moving.store(climbers.load(field, first), climbers.field(field) + kept);
      }
      kept += moving.count;
    }
    count = kept;
  }
}

// Up to 8 channels stay in registers.
template <int Channels = 8>
void filter(const FilterTask& task, float* scratch) {
  if constexpr (Channels > 0) {
    if (task.channels != Channels) return filter<Channels - 1>(task, scratch);
  }
  task.gaussian ? filter_with<Channels, true>(task, scratch)
                : filter_with<Channels, false>(task, scratch);
}

}  // namespace fuzzyseg::simd::FUZZYSEG_TIER

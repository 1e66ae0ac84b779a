// Filters an image in boxes. Each works on its own padded copy, so the inner loop needs no bounds
// and its rows never collide in the cache, whatever the image's width.
#include "fuzzyseg/mean_shift.hpp"

#include <algorithm>
#include <array>
#include <cmath>
#include <limits>
#include <numbers>
#include <vector>

#include "buffer.hpp"
#include "known.hpp"
#include "parallel.hpp"
#include "require.hpp"
#include "simd/kernels.hpp"

namespace fuzzyseg {
namespace {

using Triple = std::array<Index, 3>;

struct Box {
  Triple begin;
  Triple end;

  [[nodiscard]] Index size(Index axis) const { return end[axis] - begin[axis]; }
};

constexpr Triple box_shape{8, 32, 128};

// The state of 512 fits the first-level cache. Huge windows get fewer, as a call cannot be stopped.
Index pixels_per_call(const simd::FilterTask& task) {
  auto values = static_cast<float>(task.channels);
  for (const float reach : task.reach) values *= 2 * reach + 1;
  return values < 50'000 ? 512 : 1;
}

// The parts of a task that hold for the whole image.
simd::FilterTask common_task(const Planes<float>& modes, const MeanShiftOptions& options,
                             const Triple& shape) {
  require(options.spatial_radius > 0 && options.range_radius > 0, "radii must be positive");
  require(options.max_iter >= 1 && options.tol >= 0,
          "max_iter must be at least 1, and tol 0 or more");
  const auto square = [](double value) {
    return static_cast<float>(std::clamp(value * value, 1e-36, 1e36));
  };
  simd::FilterTask task{};
  task.channels = modes.channels;
  task.modes_row_stride = modes.grid.width;
  task.modes_channel_stride = modes.grid.size();
  task.spatial_radius2 = square(options.spatial_radius);
  task.range_radius2 = square(options.range_radius);
  task.tol2 = static_cast<float>(options.tol * options.tol);
  task.max_iter = options.max_iter;
  task.gaussian = options.gaussian;
  for (Index axis = 0; axis < 3; ++axis) {
    const double radius = options.spatial_radius / options.spacing[axis];
    require(radius > 0 && radius <= (shape[0] > 1 ? max_volume_radius : max_picture_radius),
            "spatial_radius is past its limit");
    const auto extent = static_cast<double>(shape[axis] - 1);
    task.spacing[axis] = static_cast<float>(options.spacing[axis]);
    task.reach[axis] = static_cast<float>(std::min(radius, extent));
    task.travel[axis] =
        static_cast<float>(options.samples > 0 ? 0 : std::min(travel_radii * radius, extent));
  }
  return task;
}

struct Place {
  Triple offset;
  float distance2;
};

// The window's centre, and pairs of opposite pixels.
std::vector<Place> sampled_window(const simd::FilterTask& task, Index count) {
  const auto reach = [&](Index axis) { return static_cast<Index>(task.reach[axis]); };
  std::vector<Place> half, chosen;
  if (count <= 0) return chosen;
  for (Index z = 0; z <= reach(0); ++z) {
    for (Index y = -reach(1); y <= reach(1); ++y) {
      for (Index x = -reach(2); x <= reach(2); ++x) {
        Place place{{z, y, x}, 0};
        for (Index axis = 0; axis < 3; ++axis) {
          const float length = static_cast<float>(place.offset[axis]) * task.spacing[axis];
          place.distance2 += length * length;
        }
        if (place.offset > Triple{} && place.distance2 <= task.spatial_radius2)
          half.push_back(place);
      }
    }
  }
  chosen.push_back({});
  const Index pairs = std::min(count / 2, std::ssize(half));
  for (Index i = 0; i < pairs; ++i) {
    // One from each stratum. The golden ratio keeps them from falling in step with the rows.
    const Index begin = i * std::ssize(half) / pairs, end = (i + 1) * std::ssize(half) / pairs;
    const double share = std::fmod(static_cast<double>(i) * std::numbers::phi, 1);
    const auto [at, distance2] =
        half[begin + static_cast<Index>(share * static_cast<double>(end - begin))];
    chosen.insert(chosen.end(), {{at, distance2}, {{-at[0], -at[1], -at[2]}, distance2}});
  }
  return chosen;
}

// Everything that the windows of a box can read.
Box surroundings(Box box, const simd::FilterTask& task) {
  for (Index axis = 0; axis < 3; ++axis) {
    const auto margin = static_cast<Index>(std::ceil(task.travel[axis] + task.reach[axis]));
    box.begin[axis] -= margin;
    box.end[axis] += margin + (axis == 2 ? simd::max_lanes : 0);
  }
  return box;
}

// As (depth, height, channel, width), with NaN outside the image.
Buffer<float> padded_copy(const Planes<const float>& features, const Grid& grid, Index step,
                          const Box& box) {
  const Index width = box.size(2);
  const Index left = std::max<Index>(box.begin[2], 0);
  const Index right = std::min(box.end[2], grid.width);
  Buffer<float> copy(box.size(0) * box.size(1) * features.channels * width);
  float* out = copy.data();
  for (Index z = box.begin[0]; z < box.end[0]; ++z) {
    for (Index y = box.begin[1]; y < box.end[1]; ++y) {
      const bool inside = z >= 0 && z < grid.depth && y >= 0 && y < grid.height;
      for (Index c = 0; c < features.channels; ++c, out += width) {
        if (!inside || right - left < width) {
          std::fill_n(out, width, std::numeric_limits<float>::quiet_NaN());
        }
        if (!inside) continue;
        const float* row =
            features.plane(c) + (z * features.grid.height + step * y) * features.grid.width;
        float* to = out + left - box.begin[2];
        with_known<1, 2>(step, [&](auto stride) {
          for (Index x = left; x < right; ++x) to[x - left] = row[stride * x];
        });
      }
    }
  }
  return copy;
}

void filter_box(const Planes<const float>& features, Index step, simd::FilterTask task,
                const Box& box, const std::vector<Place>& window, const Planes<float>& modes,
                const Context& context) {
  const Box padded = surroundings(box, task);
  const Buffer<float> copy = padded_copy(features, modes.grid, step, padded);
  task.channel_stride = padded.size(2);
  task.strides[1] = task.channels * task.channel_stride;
  task.strides[0] = padded.size(1) * task.strides[1];
  std::vector<simd::Sample> samples;
  samples.reserve(window.size());
  for (const auto& [at, distance2] : window)
    samples.push_back({at[0] * task.strides[0] + at[1] * task.strides[1] + at[2], distance2});
  task.samples = samples.data();
  task.n_samples = std::ssize(samples);
  task.width = box.size(2);
  const Index rows_per_call = std::min(divide_up(pixels_per_call(task), task.width), box.size(1));
  task.height = rows_per_call;
  const Buffer<float> scratch(simd::kernels().filter_scratch(task));
  for (Index z = box.begin[0]; z < box.end[0]; ++z) {
    for (Index y = box.begin[1]; y < box.end[1]; y += rows_per_call) {
      check_cancelled(context);
      task.height = std::min(rows_per_call, box.end[1] - y);
      task.pixels = &copy[(z - padded.begin[0]) * task.strides[0] +
                          (y - padded.begin[1]) * task.strides[1] + box.begin[2] - padded.begin[2]];
      task.modes = modes.data + (z * modes.grid.height + y) * modes.grid.width + box.begin[2];
      simd::kernels().filter(task, scratch.data());
    }
  }
}

}  // namespace

Grid thinned(const Grid& grid, int step) {
  require(step >= 1, "the step must be at least 1");
  return {checked(grid).depth, divide_up(grid.height, step), divide_up(grid.width, step)};
}

void mean_shift_filter(const Planes<const float>& features, const MeanShiftOptions& options,
                       const Planes<float>& modes, const Context& context) {
  require(modes.grid == thinned(features.grid, options.step) && modes.channels == features.channels,
          "the features and the modes differ in shape");
  const Triple shape{modes.grid.depth, modes.grid.height, modes.grid.width};
  const simd::FilterTask task = common_task(modes, options, shape);
  const std::vector<Place> window = sampled_window(task, options.samples);
  Triple counts;
  for (Index axis = 0; axis < 3; ++axis) counts[axis] = divide_up(shape[axis], box_shape[axis]);
  parallel_for(context, counts[0] * counts[1] * counts[2], [&](Index index) {
    Box box;
    for (Index axis = 2; axis >= 0; index /= counts[axis--]) {
      box.begin[axis] = index % counts[axis] * box_shape[axis];
      box.end[axis] = std::min(box.begin[axis] + box_shape[axis], shape[axis]);
    }
    filter_box(features, options.step, task, box, window, modes, context);
  });
}

}  // namespace fuzzyseg

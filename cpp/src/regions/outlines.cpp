#include "fuzzyseg/outlines.hpp"

#include <algorithm>
#include <array>
#include <cmath>
#include <limits>
#include <vector>

#include "buffer.hpp"
#include "image/taps.hpp"
#include "parallel.hpp"
#include "regions/labels.hpp"
#include "require.hpp"
#include "simd/kernels.hpp"

namespace fuzzyseg {
namespace {

// The coarse pixels around some consecutive fine ones.
struct Voters {
  std::array<Index, 8> pixels;
  std::array<Label, 8> labels{};
  std::array<float, 8> row_weights;
  std::array<Index, 8> taps;
  Index count = 0;

  Voters(const GridTaps& grids, const std::vector<RowTap>& rows, Index first, const Label* coarse) {
    for (const auto [row, weight] : rows) {
      for (Index tap = 0; tap < grids.x.count; ++tap) {
        const Index pixel = row * grids.source.width + first + tap;
        if (coarse[pixel] == 0) continue;
        pixels[count] = pixel, labels[count] = coarse[pixel];
        row_weights[count] = weight, taps[count++] = tap;
      }
    }
  }

  [[nodiscard]] bool unanimous() const {
    return std::all_of(labels.begin(), labels.begin() + count,
                       [&](Label label) { return label == labels[0]; });
  }
};

Label vote(const Voters& voters, const Planes<const float>& coarse, const Planes<const float>& fine,
           Index pixel, const float* tap_weights, float sharpness) {
  std::array<float, 8> weights;
  for (Index i = 0; i < voters.count; ++i) {
    float distance2 = 0;
    for (Index c = 0; c < fine.channels; ++c) {
      const float difference = fine.plane(c)[pixel] - coarse.plane(c)[voters.pixels[i]];
      distance2 += difference * difference;
    }
    const float unlike = 1 + sharpness * distance2;
    weights[i] = voters.row_weights[i] * tap_weights[voters.taps[i]] / (unlike * unlike);
  }
  Label best = voters.labels[0];
  float most = 0;
  for (Index i = 0; i < voters.count; ++i) {
    float total = 0;
    for (Index j = 0; j < voters.count; ++j)
      total += voters.labels[j] == voters.labels[i] ? weights[j] : 0;
    best = total > most ? voters.labels[i] : best;
    most = std::max(most, total);
  }
  return best;
}

float sharpness_of(double tolerance) {
  require(tolerance > 0, "the tolerance must be positive");
  return static_cast<float>(1 / (tolerance * tolerance));
}

// The offsets of a ball, in an image that has been padded to these strides.
std::vector<Index> ball(double radius, const std::array<Index, 3>& reach, Index row_stride,
                        Index slice_stride) {
  std::vector<Index> offsets;
  for (Index z = -reach[0]; z <= reach[0]; ++z) {
    for (Index y = -reach[1]; y <= reach[1]; ++y) {
      for (Index x = -reach[2]; x <= reach[2]; ++x) {
        if (static_cast<double>(z * z + y * y + x * x) > radius * radius) continue;
        offsets.push_back(z * slice_stride + y * row_stride + x);
      }
    }
  }
  return offsets;
}

}  // namespace

void enlarge_labels(const Planes<const float>& coarse, const Label* coarse_labels,
                    const Planes<const float>& fine, double tolerance, Label* labels,
                    const Context& context) {
  require(coarse.channels == fine.channels && coarse.grid.depth <= fine.grid.depth &&
              coarse.grid.height <= fine.grid.height && coarse.grid.width <= fine.grid.width,
          "the coarse image must be a smaller copy of the fine one");
  const GridTaps taps(checked(coarse.grid), checked(fine.grid));
  const float sharpness = sharpness_of(tolerance);
  const Index width = fine.grid.width;
  row_blocks(fine.grid).run(context, [&](Index, Index begin, Index end) {
    std::vector<RowTap> rows;
    for (Index row = begin; row < end; ++row) {
      taps.rows_for(row, rows);
      Label* out = labels + row * width;
      for (Index x = 0; x < width;) {
        const Index first = taps.x.first[x];
        const Voters voters(taps, rows, first, coarse_labels);
        const bool unanimous = voters.unanimous();
        for (; x < width && taps.x.first[x] == first; ++x) {
          out[x] = unanimous ? voters.labels[0]
                             : vote(voters, coarse, fine, row * width + x,
                                    &taps.x.weights[x * taps.x.count], sharpness);
        }
      }
      const float* data = fine.data + row * width;
      for (Index x = 0; x < width; ++x) out[x] = std::isnan(data[x]) ? 0 : out[x];
    }
  });
}

void smooth_labels(const Planes<const float>& features, const Label* labels, double radius,
                   double tolerance, Label* smoothed, const Context& context) {
  require(radius >= 0 && radius <= 8, "the radius must be from 0 to 8");
  const Grid grid = checked(features.grid);
  check_labels(labels, grid.size(), (1 << 23) - 1);  // they are bisected as floats
  const auto reach_in = [&](Index size) { return std::min(static_cast<Index>(radius), size - 1); };
  const std::array reach{reach_in(grid.depth), reach_in(grid.height), reach_in(grid.width)};
  const Grid padded{grid.depth + 2 * reach[0], grid.height + 2 * reach[1],
                    grid.width + 2 * reach[2] + simd::max_lanes};
  const auto place_of = [&](Index row) {
    return ((row / grid.height + reach[0]) * padded.height + row % grid.height + reach[1]) *
               padded.width +
           reach[2];
  };
  // The labels are a last plane.
  const Buffer<float> copy((features.channels + 1) * padded.size());
  parallel_for(sized_for(context, 4 * grid.size()), features.channels + 1, [&](Index c) {
    float* plane = &copy[c * padded.size()];
    std::fill_n(plane, padded.size(), std::numeric_limits<float>::quiet_NaN());
    for (Index row = 0; row < grid.rows(); ++row) {
      if (c < features.channels) {
        std::copy_n(features.plane(c) + row * grid.width, grid.width, plane + place_of(row));
      } else {
        std::transform(labels + row * grid.width, labels + (row + 1) * grid.width,
                       plane + place_of(row),
                       [](Label label) { return static_cast<float>(label); });
      }
    }
  });
  const std::vector<Index> offsets =
      ball(radius, reach, padded.width, padded.height * padded.width);
  Blocks{grid.rows(), divide_up(8192, grid.width)}.run(context, [&](Index, Index begin, Index end) {
    const Buffer<float> scratch(2 * std::ssize(offsets) * simd::max_lanes);
    const Buffer<float> medians(padded.width);
    for (Index row = begin; row < end; ++row) {
      const simd::MedianTask task{
          &copy[place_of(row)], features.channels,   padded.size(),          grid.width,
          offsets.data(),       std::ssize(offsets), sharpness_of(tolerance)};
      simd::kernels().median(task, scratch.data(), medians.data());
      for (Index x = 0; x < grid.width; ++x)
        smoothed[row * grid.width + x] = static_cast<Label>(medians[x]);
    }
  });
}

}  // namespace fuzzyseg

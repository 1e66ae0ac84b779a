#include "fuzzyseg/features.hpp"

#include <algorithm>
#include <cmath>
#include <limits>

#include "buffer.hpp"
#include "image/pixel_types.hpp"
#include "image/rows.hpp"
#include "parallel.hpp"
#include "require.hpp"
#include "simd/kernels.hpp"

namespace fuzzyseg {
namespace {

// Only a stray value can reach these bounds. It must stay finite, to be labelled.
constexpr double max_feature = std::numeric_limits<float>::max();
constexpr double max_srgb = 1e12;

template <class T, class Feature>
void check(const Raster<T>& image, const Recipe& recipe, const Planes<Feature>& features) {
  const auto count = static_cast<std::size_t>(features.channels);
  require(image.grid == features.grid, "the image and its features differ in shape");
  require(recipe.channels.size() == count && recipe.offsets.size() == count &&
              recipe.gains.size() == count && (recipe.space == ColorSpace::raw || count == 3),
          "the recipe does not match the features");
  require(
      std::ranges::all_of(recipe.channels, [&](Index c) { return c >= 0 && c < image.channels; }),
      "the recipe names a channel that the image lacks");
}

// One row of each of three colours, padded to whole vectors.
struct ColorRows {
  Index stride;
  Buffer<float> values;

  explicit ColorRows(Index width)
      : stride(divide_up(width, simd::max_lanes) * simd::max_lanes), values(3 * stride) {
    std::fill_n(values.data(), 3 * stride, 0.0F);
  }
  float* operator[](Index channel) const { return &values[channel * stride]; }
};

// (value - offset) * gain as a float within +-limit.
template <class T>
auto scaler(double offset, double gain, double limit) {
  if constexpr (std::is_integral_v<T>) {
    return [offset = static_cast<float>(offset), gain = static_cast<float>(gain)](T value) {
      return (static_cast<float>(value) - offset) * gain;
    };
  } else {
    return [=](T value) {
      return static_cast<float>(std::min(std::max((value - offset) * gain, -limit), limit));
    };
  }
}

// Reads sRGB without its gamma. Bytes go through a table.
template <class T>
class LinearReader {
 public:
  LinearReader(const Raster<const T>& image, const Recipe& recipe)
      : image_(image), recipe_(recipe), table_(256) {
    if constexpr (sizeof(T) == 1) {
      for (int value = 0; value < 256; ++value) table_[0][value] = scale()(static_cast<T>(value));
      simd::kernels().linearize(table_[0], table_.stride);
    }
  }

  void read(Index row, const ColorRows& colors) const {
    for (Index c = 0; c < 3; ++c) {
      if constexpr (sizeof(T) == 1) {
        read_row(image_, row, recipe_.channels[c], colors[c],
                 [table = table_[0]](T value) { return table[value]; });
      } else {
        read_row(image_, row, recipe_.channels[c], colors[c], scale());
      }
      std::fill(colors[c] + image_.grid.width, colors[c] + colors.stride, 0.0F);
    }
    if constexpr (sizeof(T) > 1) simd::kernels().linearize(colors[0], colors.stride);
  }

 private:
  [[nodiscard]] auto scale() const { return scaler<T>(0, 1 / recipe_.white, max_srgb); }

  const Raster<const T>& image_;
  const Recipe& recipe_;
  ColorRows table_;
};

template <class T>
void write_row(const float* values, const float* present, double offset, double gain,
               const ChannelRange& range, T* out, Index stride, Index width) {
  const double low = range.min, high = range.max;
  for (Index x = 0; x < width; ++x) {
    if (std::isnan(present[x])) continue;
    const double value = std::min(high, std::max(low, values[x] * gain + offset));
    if constexpr (std::is_integral_v<T>) {
      constexpr int lift = 1 << 16;  // makes every value positive, so that truncation rounds
      out[x * stride] = static_cast<T>(static_cast<int>(value + (lift + 0.5)) - lift);
    } else {
      out[x * stride] = static_cast<T>(value);
    }
  }
}

}  // namespace

template <class T>
void to_features(const Raster<const T>& image, const bool* valid, const Recipe& recipe,
                 const Planes<float>& features, const Context& context) {
  check(image, recipe, features);
  const Index width = image.grid.width;
  const LinearReader<T> reader(image, recipe);
  row_blocks(image.grid).run(context, [&](Index, Index begin, Index end) {
    const ColorRows colors(width);
    std::vector<float> gaps(width);
    for (Index row = begin; row < end; ++row) {
      if (recipe.space != ColorSpace::raw) {
        reader.read(row, colors);
        simd::kernels().from_linear(recipe.space, colors[0], colors.stride);
      }
      const bool has_gaps = find_gaps(image, valid, row, gaps.data()) < width;
      for (Index c = 0; c < features.channels; ++c) {
        float* out = features.plane(c) + row * width;
        if (recipe.space == ColorSpace::raw) {
          read_row(image, row, recipe.channels[c], out,
                   scaler<T>(recipe.offsets[c], recipe.gains[c], max_feature));
        } else {
          const auto offset = static_cast<float>(recipe.offsets[c]);
          const auto gain = static_cast<float>(recipe.gains[c]);
          std::transform(colors[c], colors[c] + width, out,
                         [=](float value) { return (value - offset) * gain; });
        }
        for (Index x = 0; x < width && has_gaps; ++x) out[x] += gaps[x];
      }
    }
  });
}

template <class T>
void from_features(const Planes<const float>& features, const Recipe& recipe,
                   const std::vector<ChannelRange>& ranges, const Raster<T>& image,
                   const Context& context) {
  check(image, recipe, features);
  require(std::ssize(ranges) == image.channels, "there must be a range for each channel");
  const Index width = image.grid.width;
  row_blocks(image.grid).run(context, [&](Index, Index begin, Index end) {
    const ColorRows colors(width);
    for (Index row = begin; row < end; ++row) {
      const auto feature = [&](Index c) { return features.plane(c) + row * width; };
      const auto write = [&](Index c, const float* values, double offset, double gain) {
        const Index channel = recipe.channels[c];
        write_row(values, feature(0), offset, gain, ranges[channel], image.row(row, channel),
                  image.strides[2], width);
      };
      if (recipe.space == ColorSpace::raw) {
        for (Index c = 0; c < features.channels; ++c) {
          write(c, feature(c), recipe.offsets[c], 1 / recipe.gains[c]);
        }
        continue;
      }
      for (Index c = 0; c < 3; ++c) {
        const auto offset = static_cast<float>(recipe.offsets[c]);
        const auto gain = static_cast<float>(1 / recipe.gains[c]);
        std::transform(feature(c), feature(c) + width, colors[c],
                       [=](float value) { return value * gain + offset; });
      }
      simd::kernels().to_srgb(recipe.space, colors[0], colors.stride);
      for (Index c = 0; c < 3; ++c) write(c, colors[c], 0, recipe.white);
    }
  });
}

#define FUZZYSEG_INSTANTIATE(T)                                                 \
  template void to_features(const Raster<const T>&, const bool*, const Recipe&, \
                            const Planes<float>&, const Context&);              \
  template void from_features(const Planes<const float>&, const Recipe&,        \
                              const std::vector<ChannelRange>&, const Raster<T>&, const Context&);
FUZZYSEG_FOR_PIXEL_TYPES(FUZZYSEG_INSTANTIATE)

}  // namespace fuzzyseg

// From stored pixels to the float planes that kernels compare, and back.
// T is uint8_t, uint16_t, int16_t, float or double. `valid` is a contiguous mask, or null.
#pragma once

#include <cstdint>
#include <vector>

#include "fuzzyseg/color_space.hpp"
#include "fuzzyseg/context.hpp"
#include "fuzzyseg/views.hpp"

namespace fuzzyseg {

struct ChannelRange {
  double min;
  double max;
  // The extremes that a whole 2 x 2 patch reaches, which no isolated pixel can move.
  // Infinite if there is no such patch.
  double patch_min;
  double patch_max;
};

// What is needed to decide on a Recipe. It covers valid pixels without NaN.
struct Survey {
  Index n_valid = 0;
  bool grey = false;  // there are three channels or more, and the first three are equal
  std::vector<ChannelRange> ranges;
};

template <class T>
Survey survey(const Raster<const T>& image, const bool* valid, const Context& context);

// Feature i is (c[i] - offsets[i]) * gains[i], where c is the listed channels in `space`.
struct Recipe {
  std::vector<Index> channels;  // red, green and blue unless `space` is raw
  ColorSpace space = ColorSpace::raw;
  double white = 1;
  std::vector<double> offsets;
  std::vector<double> gains;
};

template <class T>
void to_features(const Raster<const T>& image, const bool* valid, const Recipe& recipe,
                 const Planes<float>& features, const Context& context);

// Writes the listed channels of the pixels that have data, held within each channel's `ranges`.
template <class T>
void from_features(const Planes<const float>& features, const Recipe& recipe,
                   const std::vector<ChannelRange>& ranges, const Raster<T>& image,
                   const Context& context);

}  // namespace fuzzyseg

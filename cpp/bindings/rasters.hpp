// Checked views of images as users store them.
#pragma once

#include <cstdint>

#include "arrays.hpp"

namespace fuzzyseg::bindings {

using Mask = std::optional<Dense<bool>>;

template <class Function>
auto with_pixel_type(const py::array& image, const Function& function) {
  return with_dtype<std::uint8_t, std::uint16_t, std::int16_t, float, double>(image, function);
}

// For an array of (depth, height, width, channels).
template <class T>
Raster<T> raster_of(const py::array& image, T* data) {
  return {data,
          grid_of(image, 4),
          image.shape(3),
          {stride_of(image, 0), stride_of(image, 1), stride_of(image, 2), stride_of(image, 3)}};
}

inline const bool* mask_for(const Grid& grid, const Mask& valid) {
  check(!valid || grid_of(*valid, 3) == grid, "the mask does not match the image");
  return valid ? valid->data() : nullptr;
}

}  // namespace fuzzyseg::bindings

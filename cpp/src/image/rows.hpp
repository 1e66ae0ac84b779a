// Reads the rows of a stored image.
#pragma once

#include <cmath>
#include <limits>
#include <type_traits>

#include "fuzzyseg/views.hpp"
#include "known.hpp"

namespace fuzzyseg {

// Writes convert(value) for each pixel of one channel of a row.
template <class T, class Out, class Convert>
void read_row(const Raster<const T>& image, Index row, Index channel, Out* out, Convert convert) {
  const T* values = image.row(row, channel);
  const Index width = image.grid.width;
  with_known<1, 3>(image.strides[2], [&](auto stride) {
    for (Index x = 0; x < width; ++x) out[x] = convert(values[x * stride]);
  });
}

// Writes 0 for each pixel of a row that has data, and NaN for each that is masked or has a NaN.
// Adding this to a channel blanks the latter. Returns the count of the former.
template <class T, class Out>
Index find_gaps(const Raster<const T>& image, const bool* valid, Index row, Out* gaps) {
  constexpr Out nan = std::numeric_limits<Out>::quiet_NaN();
  const Index width = image.grid.width;
  for (Index x = 0; x < width; ++x) gaps[x] = 0;
  if (valid != nullptr) {
    // As bytes, because NumPy lets a true boolean be any of them but 0.
    const auto* bytes = reinterpret_cast<const unsigned char*>(valid) + row * width;
    for (Index x = 0; x < width; ++x) gaps[x] = bytes[x] != 0 ? 0 : nan;
  }
  if constexpr (std::is_floating_point_v<T>) {
    const Index stride = image.strides[2];
    for (Index c = 0; c < image.channels; ++c) {
      const T* values = image.row(row, c);
      for (Index x = 0; x < width; ++x) gaps[x] = std::isnan(values[x * stride]) ? nan : gaps[x];
    }
  } else if (!valid) {
    return width;
  }
  int count = 0;
  for (Index x = 0; x < width; ++x) count += gaps[x] == 0 ? 1 : 0;
  return count;
}

}  // namespace fuzzyseg

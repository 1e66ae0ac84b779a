// An Absorber over the edges between an image's pixels.
#pragma once

#include <array>
#include <bit>

#include "regions/absorber.hpp"

namespace fuzzyseg {

// Orders by contrast, then pixel, then axis. A float that is not negative takes 31 bits, and orders
// as its bits do.
inline EdgeKey edge_key(float contrast2, Index pixel, Index axis) {
  return EdgeKey{std::bit_cast<std::uint32_t>(contrast2)} << 33 |
         static_cast<EdgeKey>(4 * pixel + axis);
}
inline float contrast2_of(EdgeKey edge) {
  return std::bit_cast<float>(static_cast<std::uint32_t>(edge >> 33));
}
inline Index pixel_of(EdgeKey edge) { return static_cast<Index>(edge >> 2 & 0x7FFFFFFF); }
inline Index axis_of(EdgeKey edge) { return static_cast<Index>(edge & 3); }

struct PixelEnds {
  const Label* labels;
  std::array<Index, 3> steps;

  std::pair<Label, Label> operator()(EdgeKey edge) const {
    return {labels[pixel_of(edge)], labels[pixel_of(edge) + steps[axis_of(edge)]]};
  }
};

Absorber<PixelEnds> pixel_absorber(const Planes<const float>& modes, Index min_size,
                                   std::vector<Label> sizes, const Label* labels,
                                   const Context& context);

// The pixels of each of the labels from 0 to `count`.
std::vector<Label> sizes_of(const Label* labels, Index size, Label count, const Context& context);

}  // namespace fuzzyseg

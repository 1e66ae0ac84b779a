// Views of memory that the caller owns. Strides count elements.
#pragma once

#include <array>
#include <cstddef>
#include <cstdint>

namespace fuzzyseg {

using Index = std::ptrdiff_t;
using Label = std::int32_t;

// The shape of a volume, or of a picture at depth 1. It holds fewer than 2^31 pixels.
struct Grid {
  Index depth = 1;
  Index height = 1;
  Index width = 1;

  [[nodiscard]] Index rows() const { return depth * height; }
  [[nodiscard]] Index size() const { return rows() * width; }
  bool operator==(const Grid&) const = default;
};

// Throws std::invalid_argument if it is empty or too large.
Grid checked(const Grid& grid);

// The size of a pixel along depth, height and width.
using Spacing = std::array<double, 3>;

// An image as its owner stores it.
template <class T>
struct Raster {
  T* data;
  Grid grid;
  Index channels;
  std::array<Index, 4> strides;  // depth, height, width, channel

  [[nodiscard]] T* row(Index index, Index channel) const {
    return data + index / grid.height * strides[0] + index % grid.height * strides[1] +
           channel * strides[3];
  }
};

// An image as kernels read it: one contiguous plane a channel. A pixel without data is NaN in
// every plane.
template <class T>
struct Planes {
  T* data;
  Grid grid;
  Index channels;

  [[nodiscard]] T* plane(Index channel) const { return data + channel * grid.size(); }
};

// A table of points. A point that is NaN throughout is absent, and one of weight 0 joins no fit.
template <class T>
struct Points {
  const T* data;
  Index count;
  Index features;
  Index point_stride;
  Index feature_stride;
  const T* weights = nullptr;  // 1 each if null

  [[nodiscard]] T at(Index point, Index feature) const {
    return data[point * point_stride + feature * feature_stride];
  }
};

}  // namespace fuzzyseg

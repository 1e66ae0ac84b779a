// What the regions of a label image look like. Labels run from 0, which is left out, to `count`.
// T and `valid` are as in features.hpp.
#pragma once

#include <array>
#include <cstdint>
#include <vector>

#include "fuzzyseg/context.hpp"
#include "fuzzyseg/views.hpp"

namespace fuzzyseg {

// In pixels, along depth, height and width.
struct RegionShape {
  std::int64_t size;
  std::array<double, 3> center;
  std::array<double, 9> covariance;
  std::array<bool, 3> touches_border;
};

// Entry i is label i + 1.
std::vector<RegionShape> region_shapes(const Label* labels, Grid grid, Label count,
                                       const Context& context);

// As (count, channels), over each region's valid pixels without NaN. NaN if it has none.
template <class T>
std::vector<double> band_means(const Raster<const T>& image, const bool* valid, const Label* labels,
                               Label count, const Context& context);

// Gives those pixels their region's mean.
template <class T>
void paint(const Raster<T>& image, const bool* valid, const Label* labels, Label count,
           const Context& context);

}  // namespace fuzzyseg

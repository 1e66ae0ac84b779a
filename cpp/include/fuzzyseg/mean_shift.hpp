// Mean-shift filtering in the joint space of position and colour.
#pragma once

#include "fuzzyseg/context.hpp"
#include "fuzzyseg/views.hpp"

namespace fuzzyseg {

constexpr double max_picture_radius = 128;  // in pixels, along any axis
constexpr double max_volume_radius = 32;

// A window's centre stays within this many spatial radii of its pixel along each axis. So a tile
// with a halo of travel_radii + 1 radii gives the bits of the whole image.
constexpr int travel_radii = 2;

struct MeanShiftOptions {
  double spatial_radius = 8;  // in the units of `spacing`
  double range_radius = 6;
  Spacing spacing = {1, 1, 1};
  bool gaussian = false;  // sigma is half of each radius, and the cut-off is the flat window
  int max_iter = 20;
  double tol = 0.1;  // a pixel stops after a step no longer than this, measured in radii
  // If positive, a window is about this many of its pixels, evenly spread, and moves only in
  // colour.
  int samples = 0;
  // The image is taken to be every step-th pixel of every step-th row. The modes have that grid.
  int step = 1;
};

Grid thinned(const Grid& grid, int step);

// Writes the colour of each pixel's mode. The two images must not overlap.
void mean_shift_filter(const Planes<const float>& features, const MeanShiftOptions& options,
                       const Planes<float>& modes, const Context& context);

}  // namespace fuzzyseg

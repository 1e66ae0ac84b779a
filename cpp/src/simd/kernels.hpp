// The boundary between the drivers and the inner loops.
//
// Only pointers and plain structs cross it. An inline function or a container used on both sides
// could be linked from its AVX copy, and crash an older CPU.
#pragma once

#include "fuzzyseg/color_space.hpp"
#include "fuzzyseg/model.hpp"
#include "fuzzyseg/views.hpp"

namespace fuzzyseg::simd {

constexpr Index max_lanes = 16;  // floats in the widest vector

// Points are stored in aligned tiles: tile_size values of each feature, then as many weights.
constexpr Index tile_size = 64;

template <class T>
struct ClusterTask {
  const T* tiles;
  Index n_tiles;
  Index features;
  Model model;
  const T* prototypes;  // rows as Kind describes, except that an ellipse's map is inverted
  Index count;
  Index width;
};

template <class T>
struct ClusterKernels {
  // Writes (value - origin) * scale for each feature of the points, which must fit the tile.
  void (*fill)(const Points<T>& points, const double* origin, double scale, T* tile);
  // Adds n_sums sums a cluster, and then the objective, to `sums`. The aligned scratch holds
  // (count + 1) * (tile_size + n_sums * max_lanes) values.
  void (*accumulate)(const ClusterTask<T>& task, Index n_sums, T* scratch, double* sums);
  // Writes each point's label and, unless null, its memberships as (tiles, count, tile_size).
  // Returns the objective. The aligned scratch holds (count + 1) * tile_size values.
  double (*assign)(const ClusterTask<T>& task, T* scratch, T* labels, T* memberships);
  // Writes min(before, squared distance to the first prototype), and returns its weighted sum.
  double (*shorten)(const ClusterTask<T>& task, const T* before, T* after);
  // Adds the weight of the points within a radius of the first prototype, and then their offsets
  // from it, to `sums`. The aligned scratch holds (features + 1) * max_lanes values.
  void (*sum_ball)(const ClusterTask<T>& task, T radius2, T* scratch, double* sums);
};

// A point of a sampled window.
struct Sample {
  Index offset;  // from the window's pixel, in FilterTask::pixels
  float distance2;
};

// Mean shift for a rectangle of pixels. Axes are in the order depth, height, width.
struct FilterTask {
  const float* pixels;  // the first pixel, in a copy padded with NaN as far as any window reads
  Index strides[2];     // along depth and height
  Index channel_stride;
  Index channels;
  Index height;
  Index width;
  float* modes;  // where the first pixel's mode goes
  Index modes_row_stride;
  Index modes_channel_stride;
  float spacing[3];
  float reach[3];   // the window's half-width, in pixels
  float travel[3];  // the furthest that its centre may go, in pixels
  float spatial_radius2;
  float range_radius2;
  float tol2;
  int max_iter;
  bool gaussian;
  const Sample* samples;  // if there are any, the window is these and does not move
  Index n_samples;
};

constexpr Index max_units = 96;  // in a layer of a Network

struct NetworkTask {
  const float* floors;
  Index n_cues;
  const Index* widths;  // multiples of 8
  Index n_layers;
  const float* weights;
};

constexpr Index layer_width = 12;  // planes in each layer of the boundary network

// Aligned planes, with more than a row of zeros before and after each.
struct LayerTask {
  const float* input;
  float* output;
  Index plane_stride;
  Index size;
  Index width;
  const float* has_left;  // for each pixel and beyond: 0 in the first column, and else 1
  const float* weights;
};

// One row, in planes padded with NaN. The plane after the channels holds the labels.
struct MedianTask {
  const float* pixels;
  Index channels;
  Index plane_stride;
  Index width;
  const Index* offsets;  // of a pixel's voters
  Index n_offsets;
  float sharpness;  // a vote weighs 1 / (1 + sharpness * distance^2)^2
};

struct Kernels {
  const char* tier;
  ClusterKernels<float> cluster32;
  ClusterKernels<double> cluster64;
  Index (*filter_scratch)(const FilterTask& task);  // how many aligned floats `filter` needs
  void (*filter)(const FilterTask& task, float* scratch);
  // In place, on three aligned rows of `stride` values, a multiple of max_lanes.
  void (*linearize)(float* rows, Index stride);  // takes out sRGB's gamma
  void (*from_linear)(ColorSpace space, float* rows, Index stride);
  void (*to_srgb)(ColorSpace space, float* rows, Index stride);
  // Squared distances between two runs of pixels, NaN where either has no data.
  void (*contrast)(const float* first, const float* second, Index channels, Index channel_stride,
                   Index count, float* distances2);
  // Scores up to max_lanes examples, from aligned cues laid out as (cues, max_lanes).
  void (*score)(const NetworkTask& task, const float* cues, Index count, float* scores);
  // Writes two measures of likeness. `bins` is a multiple of max_lanes.
  void (*compare_histograms)(const float* first, const float* second, Index bins, float* results);
  void (*stem)(const LayerTask& task);
  void (*block)(const LayerTask& task);
  // Writes whole, aligned vectors. The aligned scratch holds 2 * n_offsets * max_lanes values.
  void (*median)(const MedianTask& task, float* scratch, float* medians);
};

namespace baseline {
extern const Kernels table;
}
namespace avx2 {
extern const Kernels table;
}
namespace avx512 {
extern const Kernels table;
}

const Kernels& kernels();

}  // namespace fuzzyseg::simd

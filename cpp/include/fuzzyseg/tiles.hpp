// label_modes and absorb_small_regions for a scene in tiles, with the result of the whole.
//
// A tile runs each round of absorption for the regions that no other tile can have changed by then.
// The rest, a band along its faces, waits in a graph for the rounds that stitch_tiles runs.
#pragma once

#include <array>
#include <cstdint>
#include <span>
#include <vector>

#include "fuzzyseg/context.hpp"
#include "fuzzyseg/views.hpp"

namespace fuzzyseg {

struct TileRegion {
  std::int64_t first_pixel;
  Label size;           // exact if it is small
  std::int32_t resume;  // the first round that is left for it, counted from 1; 0 if it is settled
};

// From a pixel to the next along an axis. The fields are in the order that ranks edges.
struct TileEdge {
  float contrast2;
  std::int64_t pixel;
  std::int32_t axis;
  std::int32_t round;  // in which it is crossed, if that is known; else 0
  Label first;         // the labels at its ends
  Label second;
};

struct TileGraph {
  std::vector<TileRegion> regions;  // entry i is label i + 1
  std::vector<TileEdge> edges;
};

// For each axis, whether another tile comes before this one, and whether one comes after.
using Neighbors = std::array<std::array<bool, 2>, 3>;

TileGraph label_tile(const Planes<const float>& modes, double tolerance, Index min_size,
                     const Neighbors& neighbors, Label* labels, const Context& context);

// The squared distances between the pixels of two faces, with the bits that they have in a tile.
void seam_contrasts(const Planes<const float>& first, const Planes<const float>& second,
                    float* contrasts2);

// Takes all tiles' graphs and the edges between tiles, with pixels and labels numbered through the
// scene. Returns a number from 1 for each region, which is the same for those that merge.
std::vector<Label> stitch_tiles(std::span<const TileRegion> regions,
                                std::span<const TileEdge> edges, double tolerance, Index min_size,
                                const Context& context);

}  // namespace fuzzyseg

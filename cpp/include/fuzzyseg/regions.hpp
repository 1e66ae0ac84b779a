// Label images and their adjacency. Labels are 0 for no data, else 1..n by first pixel.
#pragma once

#include <span>
#include <vector>

#include "fuzzyseg/context.hpp"
#include "fuzzyseg/views.hpp"

namespace fuzzyseg {

// Labels the connected pieces of equal, non-zero values and returns their count. With `diagonal`,
// pixels that share only a corner are neighbours too.
Label label_pieces(const Label* values, Grid grid, bool diagonal, Label* labels,
                   const Context& context);

// Joins neighbours whose modes are within `tolerance`, and returns the count of regions.
Label label_modes(const Planes<const float>& modes, double tolerance, Label* labels,
                  const Context& context);

// Merges every region under `min_size` pixels across its weakest pixel edge, all at once and for
// at most log2(min_size) rounds, rounded up. The earlier edge wins a tie. Returns the new count.
Label absorb_small_regions(const Planes<const float>& modes, Index min_size, Label count,
                           Label* labels, const Context& context);

// label_modes and then absorb_small_regions. Mean shift takes 0.41 range radii.
Label label_regions(const Planes<const float>& modes, double tolerance, Index min_size,
                    Label* labels, const Context& context);

// The same for a picture without gaps, from the modes of only every second pixel of every second
// row.
Label label_samples(const Planes<const float>& image, const Planes<const float>& modes,
                    double tolerance, Index min_size, Label* labels, const Context& context);

// Writes table[label - 1] for each label, and 0 for 0.
void relabel(std::span<const Label> labels, std::span<const Label> table, Label* result,
             const Context& context);

// Node i is the region labelled i + 1.
struct RegionMeans {
  std::vector<double> areas;  // in pixels
  std::vector<double> means;  // (channels, regions)
};

RegionMeans region_means(const Planes<const float>& features, const Label* labels, Label count,
                         const Context& context);

// One entry for each pair of touching regions, sorted, with first < second.
struct RegionBorders {
  std::vector<Label> first;
  std::vector<Label> second;
  std::vector<double> lengths;  // pixel edges, each weighted by 1 / spacing^2 across it
  // A row for each border: the mean feature distance across it, then each map's mean beside it.
  std::vector<double> means;
};

RegionBorders region_borders(const Planes<const float>& features, const Planes<const float>& maps,
                             const Label* labels, Label count, const Spacing& spacing,
                             const Context& context);

}  // namespace fuzzyseg

// Greedy merging of a region graph into a tree.
#pragma once

#include <span>
#include <vector>

#include "fuzzyseg/context.hpp"
#include "fuzzyseg/network.hpp"
#include "fuzzyseg/views.hpp"

namespace fuzzyseg {

// What is known of each region, as rows of means over its pixels. A row holds: its area; its
// contact with the image's frame; the traits; each vector, followed by its mean squared norm; and
// the histograms.
struct RegionEvidence {
  std::span<const float> rows;
  Index n_traits = 0;
  std::vector<Index> vectors;  // their lengths
  std::vector<Index> histograms;
};

// A row for each border: its length, then the means along it, of which the first is its strength.
struct BorderEvidence {
  std::span<const Label> first;
  std::span<const Label> second;
  std::span<const float> rows;
  Index n_means = 1;
};

// Merge i joins the regions that hold the neighbouring leaves first[i] and second[i].
struct Merges {
  std::vector<Label> first;
  std::vector<Label> second;
  std::vector<float> scores;  // from 0 to 1
};

// Every pair that was scored, for fitting. Merge i makes the node numbered i + the count of leaves.
struct Trace {
  std::vector<Label> pairs;
  std::vector<float> cues;
};

// Merges the pair of neighbours with the lowest score until no region has a neighbour.
Merges merge_regions(const RegionEvidence& regions, const BorderEvidence& borders,
                     const Network& network, Trace* trace, const Context& context);

// The leaves in a row, such that every region of a tree is a run of them.
struct LeafOrder {
  std::vector<Label> ranks;  // each leaf's place
  // For each place, the edge that joins it to the next, or the count of edges if none does.
  std::vector<Label> joins;
  // For each edge, the area of the smaller of the two regions that it joins, or 0 if they were one.
  std::vector<double> smaller_areas;
};

// The tree that results from joining leaves along these edges, in turn.
LeafOrder order_leaves(std::span<const Label> first, std::span<const Label> second,
                       std::span<const double> areas);

}  // namespace fuzzyseg

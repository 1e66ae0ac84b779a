// Recursive normalized cuts (Shi and Malik 2000) of a sparse graph.
#pragma once

#include <cstdint>
#include <limits>
#include <span>
#include <vector>

#include "fuzzyseg/context.hpp"
#include "fuzzyseg/views.hpp"

namespace fuzzyseg {

// An undirected graph with each edge listed once. Weights are positive.
struct EdgeList {
  std::span<const Label> first;
  std::span<const Label> second;
  std::span<const double> weights;
  std::span<const double> self_weights;  // one a node, 0 or more: its association with itself
};

struct NcutOptions {
  Index max_segments = PTRDIFF_MAX;  // windows.h would take max() for its macro
  double max_cost = std::numeric_limits<double>::infinity();  // no cut has a higher Ncut value
};

// Starts from the graph's connected pieces and makes the cheapest remaining cut until a limit is
// met. Returns each node's segment, from 0 by first node. Segments are connected.
std::vector<Label> normalized_cut(const EdgeList& edges, const NcutOptions& options,
                                  const Context& context);

// The second eigenvector of (D - W) y = lambda D y, for a connected graph of two nodes or more.
std::vector<double> fiedler_vector(const EdgeList& edges, const Context& context);

}  // namespace fuzzyseg

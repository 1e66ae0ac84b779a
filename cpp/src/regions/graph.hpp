// A weighted, undirected graph in compressed rows.
#pragma once

#include <span>
#include <vector>

#include "fuzzyseg/ncut.hpp"

namespace fuzzyseg {

struct Link {
  Label to;
  float weight;
};

struct Graph {
  std::vector<Index> starts{0};
  std::vector<Link> links;
  std::vector<double> degrees;  // the sum of each node's links
  std::vector<double> masses;   // the diagonal of D: the degree and the node's weight with itself

  [[nodiscard]] Index size() const { return std::ssize(starts) - 1; }
  [[nodiscard]] std::span<const Link> links_of(Index node) const {
    return {links.data() + starts[node], links.data() + starts[node + 1]};
  }
  void reserve(Index n_nodes, Index n_links);
  // Closes the row of the links appended since the last node.
  void end_node(double self_weight);
};

Graph make_graph(const EdgeList& edges, const Context& context);

// Each node's part, from 0 to count - 1.
struct Partition {
  std::vector<Label> parts;
  Label count = 0;
};

// The connected pieces that remain when nodes of different `sides` are not linked.
Partition connected_pieces(const Graph& graph, std::span<const Label> sides,
                           const Context& context);

// The graph inside each part. Nodes keep their order.
std::vector<Graph> split(const Graph& graph, const Partition& partition, const Context& context);

// The graph with one node for each part.
Graph contract(const Graph& graph, const Partition& partition, const Context& context);

}  // namespace fuzzyseg

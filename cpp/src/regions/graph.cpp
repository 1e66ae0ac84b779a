#include "regions/graph.hpp"

#include <algorithm>
#include <limits>
#include <numeric>
#include <utility>

#include "parallel.hpp"
#include "regions/union_find.hpp"
#include "require.hpp"

namespace fuzzyseg {
namespace {

// Each part's nodes in order, as a chain: the first is heads[part] and the next is next[node].
struct Chains {
  std::vector<Label> heads;
  std::vector<Label> next;

  explicit Chains(const Partition& partition)
      : heads(partition.count, -1), next(partition.parts.size()) {
    for (auto node = static_cast<Label>(next.size()) - 1; node >= 0; --node) {
      next[node] = std::exchange(heads[partition.parts[node]], node);
    }
  }
};

}  // namespace

void Graph::reserve(Index n_nodes, Index n_links) {
  starts.reserve(n_nodes + 1), degrees.reserve(n_nodes), masses.reserve(n_nodes);
  links.reserve(n_links);
}

void Graph::end_node(double self_weight) {
  starts.push_back(std::ssize(links));
  double degree = 0;
  for (const Link& link : links_of(size() - 1)) degree += link.weight;
  degrees.push_back(degree);
  masses.push_back(degree + self_weight);
}

Graph make_graph(const EdgeList& edges, const Context& context) {
  const Index size = std::ssize(edges.self_weights);
  const Index n_edges = std::ssize(edges.weights);
  require(std::ssize(edges.first) == n_edges && std::ssize(edges.second) == n_edges,
          "the lists of edges differ in length");
  const auto is_moderate = [](double weight) { return weight >= 0 && weight < 1e30; };
  require(std::ranges::all_of(edges.self_weights, is_moderate), "self weights must be 0 or more");
  Graph graph;
  graph.starts.assign(size + 1, 0);
  for (Index i = 0; i < n_edges; ++i) {
    check_now_and_then(context, i);
    const auto [low, high] = std::minmax(edges.first[i], edges.second[i]);
    require(low >= 0 && low < high && high < size, "an edge must join two nodes of the graph");
    require(is_moderate(edges.weights[i]) && edges.weights[i] > 1e-30, "weights must be positive");
    ++graph.starts[low + 1];
    ++graph.starts[high + 1];
  }
  std::partial_sum(graph.starts.begin(), graph.starts.end(), graph.starts.begin());
  check_cancelled(context);
  std::vector<Index> ends = graph.starts;
  graph.links.reserve(2 * n_edges);
  Blocks{2 * n_edges, 1 << 22}.run(serial(context),
                                   [&](Index, Index, Index end) { graph.links.resize(end); });
  check_cancelled(context);
  graph.degrees.resize(size);
  for (Index i = 0; i < n_edges; ++i) {
    check_now_and_then(context, i);
    const auto add = [&](Label from, Label to) {
      const auto weight = static_cast<float>(edges.weights[i]);
      graph.links[ends[from]++] = {to, weight};
      graph.degrees[from] += weight;
    };
    add(edges.first[i], edges.second[i]);
    add(edges.second[i], edges.first[i]);
  }
  check_cancelled(context);
  graph.masses = graph.degrees;
  for (Index node = 0; node < size; ++node) graph.masses[node] += edges.self_weights[node];
  return graph;
}

Partition connected_pieces(const Graph& graph, std::span<const Label> sides,
                           const Context& context) {
  Partition pieces{std::vector<Label>(graph.size())};
  std::iota(pieces.parts.begin(), pieces.parts.end(), 0);
  for (Label node = 0; node < graph.size(); ++node) {
    check_now_and_then(context, node);
    for (const Link& link : graph.links_of(node)) {
      if (link.to < node && sides[link.to] == sides[node])
        unite(pieces.parts.data(), node, link.to);
    }
  }
  pieces.count = number_sets(pieces.parts.data(), graph.size());
  for (Label& part : pieces.parts) --part;
  return pieces;
}

std::vector<Graph> split(const Graph& graph, const Partition& partition, const Context& context) {
  std::vector<Label> sizes(partition.count), places(graph.size());
  std::vector<Index> n_links(partition.count);
  for (Index node = 0; node < graph.size(); ++node) {
    places[node] = sizes[partition.parts[node]]++;
    n_links[partition.parts[node]] += std::ssize(graph.links_of(node));
  }
  check_cancelled(context);
  std::vector<Graph> graphs(partition.count);
  for (Index part = 0; part < partition.count; ++part)
    graphs[part].reserve(sizes[part], n_links[part]);
  for (Index node = 0; node < graph.size(); ++node) {
    check_now_and_then(context, node);
    const Label part = partition.parts[node];
    for (const Link& link : graph.links_of(node)) {
      if (partition.parts[link.to] == part)
        graphs[part].links.push_back({places[link.to], link.weight});
    }
    graphs[part].end_node(graph.masses[node] - graph.degrees[node]);
  }
  return graphs;
}

Graph contract(const Graph& graph, const Partition& partition, const Context& context) {
  const Chains chains(partition);
  Graph coarse;
  coarse.reserve(partition.count, std::ssize(graph.links));
  std::vector<Index> places(partition.count, -1);  // of the latest link to each part
  for (Label part = 0; part < partition.count; ++part) {
    check_now_and_then(context, part);
    double mass = 0;
    for (Label node = chains.heads[part]; node >= 0; node = chains.next[node]) {
      mass += graph.masses[node];
      for (const Link& link : graph.links_of(node)) {
        const Label other = partition.parts[link.to];
        if (other == part) continue;
        if (places[other] < coarse.starts.back()) {
          places[other] = std::ssize(coarse.links);
          coarse.links.push_back({other, 0});
        }
        coarse.links[places[other]].weight += link.weight;
      }
    }
    coarse.end_node(0);
    coarse.masses.back() = mass;
  }
  return coarse;
}

}  // namespace fuzzyseg

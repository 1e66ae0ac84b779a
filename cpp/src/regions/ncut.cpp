#include "fuzzyseg/ncut.hpp"

#include <algorithm>
#include <array>
#include <limits>
#include <map>
#include <numeric>
#include <utility>

#include "parallel.hpp"
#include "regions/fiedler.hpp"
#include "regions/graph.hpp"
#include "require.hpp"

namespace fuzzyseg {
namespace {

// The sweep needs the order of the nodes, which settles long before the eigenvalue does.
constexpr double sweep_tol = 3e-3;

double ncut_value(double cut, double volume, double other_volume) {
  return cut / volume + cut / other_volume;  // eq. 2 of Patel, Yadav and Ambrelli
}

// The sides, 0 or 1, of the threshold on `vector` with the lowest Ncut.
std::vector<Label> sweep(const Graph& graph, const std::vector<double>& vector,
                         const Context& context) {
  check_cancelled(context);
  std::vector<std::pair<double, Label>> order(graph.size());
  for (Label node = 0; node < graph.size(); ++node) order[node] = {vector[node], node};
  Index steps = 0;
  std::ranges::sort(order, polling(context, steps, std::less{}));
  const double total = std::accumulate(graph.masses.begin(), graph.masses.end(), 0.0);
  std::vector<Label> sides(graph.size(), 1);
  double cut = 0, volume = 0, lowest = std::numeric_limits<double>::infinity();
  Index best = 0;
  for (Index i = 0; i + 1 < graph.size(); ++i) {
    check_now_and_then(context, i);
    const Label node = order[i].second;
    sides[node] = 0;
    for (const Link& link : graph.links_of(node)) cut += (2.0 * sides[link.to] - 1) * link.weight;
    volume += graph.masses[node];
    const double value = ncut_value(cut, volume, total - volume);
    if (value < lowest) lowest = value, best = i;
  }
  for (Index i = best + 1; i < graph.size(); ++i) sides[order[i].second] = 1;
  return sides;
}

// Hands each side's stray pieces to the other side, which leaves both sides connected.
void connect_sides(const Graph& graph, std::vector<Label>& sides, const Context& context) {
  for (const Label side : {0, 1}) {
    const Partition pieces = connected_pieces(graph, sides, context);
    if (pieces.count == 2) return;
    std::vector<double> volumes(pieces.count);
    for (Index node = 0; node < graph.size(); ++node) {
      if (sides[node] == side) volumes[pieces.parts[node]] += graph.masses[node];
    }
    const Index largest = std::ranges::max_element(volumes) - volumes.begin();
    for (Index node = 0; node < graph.size(); ++node) {
      sides[node] = pieces.parts[node] == largest ? side : 1 - side;
    }
  }
}

struct Segment {
  Graph graph;
  std::vector<Label> nodes;  // in the whole graph
  Partition halves = {};     // its best cut
  double cost = 0;
};

void find_cut(Segment& segment, const Context& context) {
  const Graph& graph = segment.graph;
  std::vector<Label> sides = sweep(graph, fiedler_vector(graph, sweep_tol, context), context);
  connect_sides(graph, sides, context);
  check_cancelled(context);
  double cut = 0;
  std::array<double, 2> volumes{};
  for (Index node = 0; node < graph.size(); ++node) {
    volumes[sides[node]] += graph.masses[node];
    for (const Link& link : graph.links_of(node))
      cut += sides[node] < sides[link.to] ? link.weight : 0;
  }
  segment.cost = ncut_value(cut, volumes[0], volumes[1]);
  segment.halves = {std::move(sides), 2};
}

std::vector<Segment> divide(const Segment& whole, const Partition& partition,
                            const Context& context) {
  std::vector<Segment> segments;
  for (Graph& graph : split(whole.graph, partition, context))
    segments.push_back({std::move(graph), {}});
  for (Index node = 0; node < whole.graph.size(); ++node) {
    check_now_and_then(context, node);
    segments[partition.parts[node]].nodes.push_back(whole.nodes[node]);
  }
  return segments;
}

Partition pieces_of(const Graph& graph, const Context& context) {
  return connected_pieces(graph, std::vector<Label>(graph.size()), context);
}

}  // namespace

std::vector<Label> normalized_cut(const EdgeList& edges, const NcutOptions& options,
                                  const Context& context) {
  std::vector<Label> labels(edges.self_weights.size());  // for now, the segment's first node
  std::iota(labels.begin(), labels.end(), 0);
  std::vector<Segment> fresh = [&] {
    const Segment whole{make_graph(edges, context), labels};
    return divide(whole, pieces_of(whole.graph, context), context);
  }();
  check_cancelled(context);
  std::multimap<double, Segment> by_cost;
  for (Index count = std::ssize(fresh);; ++count) {
    Index n_links = 0;
    for (const Segment& segment : fresh) {
      for (const Label node : segment.nodes) labels[node] = segment.nodes.front();
      n_links += std::ssize(segment.graph.links);
    }
    if (count >= options.max_segments) break;
    std::erase_if(fresh, [](const Segment& segment) { return segment.graph.size() < 2; });
    parallel_for(sized_for(context, 500 * n_links), std::ssize(fresh),
                 [&](Index i) { find_cut(fresh[i], context); });
    for (Segment& segment : fresh) by_cost.emplace(segment.cost, std::move(segment));
    if (by_cost.empty() || by_cost.begin()->first > options.max_cost) break;
    const auto cheapest = by_cost.extract(by_cost.begin());
    fresh = divide(cheapest.mapped(), cheapest.mapped().halves, context);
  }
  Label count = 0;
  for (Index node = 0; node < std::ssize(labels); ++node) {
    labels[node] = labels[node] == node ? count++ : labels[labels[node]];
  }
  return labels;
}

std::vector<double> fiedler_vector(const EdgeList& edges, const Context& context) {
  const Graph graph = make_graph(edges, context);
  require(graph.size() >= 2 && pieces_of(graph, context).count == 1, "the graph must be connected");
  return fiedler_vector(graph, 1e-9, context);
}

}  // namespace fuzzyseg

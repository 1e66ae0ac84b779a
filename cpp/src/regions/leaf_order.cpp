#include <algorithm>
#include <numeric>
#include <utility>

#include "fuzzyseg/merge.hpp"
#include "regions/union_find.hpp"
#include "require.hpp"

namespace fuzzyseg {

LeafOrder order_leaves(std::span<const Label> first, std::span<const Label> second,
                       std::span<const double> areas) {
  const auto count = static_cast<Label>(areas.size());
  const auto n_edges = static_cast<Label>(first.size());
  require(first.size() == second.size(), "the lists of edges differ in length");
  // Each set is a chain of leaves that starts at its root.
  std::vector<Label> parents(count), next(count, no_set), joins(count, n_edges);
  std::iota(parents.begin(), parents.end(), 0);
  std::vector<Label> tails = parents;
  std::vector<double> sizes(areas.begin(), areas.end());
  LeafOrder order{std::vector<Label>(count), {}, std::vector<double>(n_edges)};
  for (Label edge = 0; edge < n_edges; ++edge) {
    require(std::min(first[edge], second[edge]) >= 0 && std::max(first[edge], second[edge]) < count,
            "an edge must join two leaves");
    const auto [kept, other] = std::minmax(
        {find_root(parents.data(), first[edge]), find_root(parents.data(), second[edge])});
    if (kept == other) continue;
    order.smaller_areas[edge] = std::min(sizes[kept], sizes[other]);
    parents[other] = kept;
    sizes[kept] += sizes[other];
    next[tails[kept]] = other;
    joins[tails[kept]] = edge;
    tails[kept] = tails[other];
  }
  for (Label root = 0; root < count; ++root) {
    for (Label leaf = root; parents[root] == root && leaf != no_set; leaf = next[leaf]) {
      order.ranks[leaf] = static_cast<Label>(order.joins.size());
      order.joins.push_back(joins[leaf]);
    }
  }
  return order;
}

}  // namespace fuzzyseg

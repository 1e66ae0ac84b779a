// Rounds in which each small region joins the neighbour across its weakest edge. No choice depends
// on the order of visits, so tiles can agree with the whole.
#pragma once

#include <algorithm>
#include <atomic>
#include <cstdint>
#include <limits>
#include <numeric>
#include <span>
#include <utility>
#include <vector>

#include "parallel.hpp"
#include "regions/union_find.hpp"

namespace fuzzyseg {

// An edge as a number: the weaker, the lower.
using EdgeKey = std::uint64_t;
using EdgeLists = std::vector<std::vector<EdgeKey>>;
constexpr EdgeKey no_edge = std::numeric_limits<EdgeKey>::max();

// `Ends` gives the labels at the two ends of an edge. Labels and regions count from 1.
template <class Ends>
class Absorber {
 public:
  Absorber(std::vector<Label> sizes, EdgeLists edges, Ends ends, Index min_size)
      : min_size_(min_size),
        ends_(ends),
        regions_(sizes.size()),
        sizes_(std::move(sizes)),
        edges_(std::move(edges)) {
    std::iota(regions_.begin(), regions_.end(), 0);
  }

  [[nodiscard]] Label count() const { return static_cast<Label>(sizes_.size() - 1); }
  [[nodiscard]] Label size(Index region) const { return sizes_[region]; }
  [[nodiscard]] bool is_small(Index region) const { return sizes_[region] < min_size_; }
  [[nodiscard]] const EdgeLists& edges() const { return edges_; }
  // The present region of each of the labels but 0.
  [[nodiscard]] std::span<const Label> regions() const { return std::span(regions_).subspan(1); }
  [[nodiscard]] std::pair<Label, Label> sides(EdgeKey edge) const {
    const auto [first, second] = ends_(edge);
    return {regions_[first], regions_[second]};
  }

  // Each small region's weakest edge. Also drops the edges that no small region has any more.
  std::vector<EdgeKey> choose(const Context& context) {
    std::vector<std::atomic<EdgeKey>> inverted(sizes_.size());  // so that they start as no_edge
    parallel_for(context, std::ssize(edges_),
                 [&](Index list) { offer_edges(edges_[list], inverted.data()); });
    std::vector<EdgeKey> choices(sizes_.size());
    std::ranges::transform(inverted, choices.begin(),
                           [](const auto& key) { return ~key.load(std::memory_order_relaxed); });
    return choices;
  }

  // Merges across the edges, and returns the new number of each old region.
  std::vector<Label> merge(std::span<const EdgeKey> crossed) {
    std::vector<Label> merged(sizes_.size());
    Label* parents = merged.data() + 1;
    std::iota(parents, parents + count(), 0);
    for (const EdgeKey edge : crossed) {
      if (edge == no_edge) continue;
      const auto [first, second] = sides(edge);
      unite(parents, first - 1, second - 1);
    }
    std::vector<Label> sizes(number_sets(parents, count()) + 1);
    for (Index region = 1; region <= count(); ++region) {
      Label& size = sizes[merged[region]];  // capped, as a scene's region may not fit a Label
      size = static_cast<Label>(std::min(Index{size} + sizes_[region], min_size_));
    }
    for (Label& region : regions_) region = merged[region];
    sizes_ = std::move(sizes);
    return merged;
  }

  // Each round at least doubles every small region that has a neighbour.
  void finish(const Context& context) {
    for (Label before = 0; count() != before;) {
      before = count();
      merge(choose(context));
    }
  }

 private:
  // Which side is small, and which edge is weaker, cannot be foreseen. So nothing branches on them.
  void offer_edges(std::vector<EdgeKey>& edges, std::atomic<EdgeKey>* inverted) const {
    constexpr Index batch = 128;
    constexpr auto relaxed = std::memory_order_relaxed;
    Label takers[2 * batch];
    EdgeKey offers[2 * batch];
    Index kept = 0;
    for (Index begin = 0; begin < std::ssize(edges); begin += batch) {
      Index count = 0;
      for (Index i = begin, end = std::min(begin + batch, std::ssize(edges)); i < end; ++i) {
        const EdgeKey edge = edges[kept] = edges[i];
        const auto [first, second] = sides(edge);
        const Index apart = first != second;
        Index wanted = 0;
        for (const Label region : {first, second}) {
          const Index small = apart & Index{is_small(region)};
          takers[count] = region, offers[count] = ~edge;
          count += small & Index{~edge > inverted[region].load(relaxed)};
          wanted |= small;
        }
        kept += wanted;
      }
      for (Index i = 0; i < count; ++i) {
        std::atomic<EdgeKey>& best = inverted[takers[i]];
        EdgeKey seen = best.load(relaxed);
        while (!best.compare_exchange_weak(seen, std::max(seen, offers[i]), relaxed)) {
        }
      }
    }
    edges.resize(kept);
  }

  Index min_size_;
  Ends ends_;
  std::vector<Label> regions_;
  std::vector<Label> sizes_;
  EdgeLists edges_;
};

}  // namespace fuzzyseg

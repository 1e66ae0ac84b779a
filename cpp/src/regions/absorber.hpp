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
    const auto offer = [&](Label region, EdgeKey key) {
      EdgeKey best = inverted[region].load(std::memory_order_relaxed);
      while (key > best &&
             !inverted[region].compare_exchange_weak(best, key, std::memory_order_relaxed)) {
      }
    };
    parallel_for(context, std::ssize(edges_), [&](Index list) {
      std::erase_if(edges_[list], [&](EdgeKey edge) {
        const auto [first, second] = sides(edge);
        const bool first_small = first != second && is_small(first);
        const bool second_small = first != second && is_small(second);
        offer(first, first_small ? ~edge : 0);
        offer(second, second_small ? ~edge : 0);
        return !(first_small || second_small);
      });
    });
    std::vector<EdgeKey> choices(sizes_.size());
    std::ranges::transform(inverted, choices.begin(),
                           [](const auto& key) { return ~key.load(std::memory_order_relaxed); });
    return choices;
  }

  // Merges across the edges, and returns the new number of each old region.
  std::vector<Label> merge(std::span<const EdgeKey> crossed, const Context& context) {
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
    Blocks{std::ssize(regions_), 32'768}.run(context, [&](Index, Index begin, Index end) {
      for (Index label = begin; label < end; ++label) regions_[label] = merged[regions_[label]];
    });
    sizes_ = std::move(sizes);
    return merged;
  }

  // Each round at least doubles every small region that has a neighbour.
  void finish(const Context& context) {
    for (;;) {
      const std::vector<EdgeKey> choices = choose(context);
      if (std::ranges::all_of(edges_, std::ranges::empty)) return;
      merge(choices, context);
    }
  }

 private:
  Index min_size_;
  Ends ends_;
  std::vector<Label> regions_;
  std::vector<Label> sizes_;
  EdgeLists edges_;
};

}  // namespace fuzzyseg

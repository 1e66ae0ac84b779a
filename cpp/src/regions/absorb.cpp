// Absorbs small regions. No choice depends on the order of visits, so tiles agree with the whole.
#include <algorithm>
#include <atomic>
#include <bit>
#include <cstdint>
#include <limits>
#include <numeric>
#include <vector>

#include "fuzzyseg/regions.hpp"
#include "parallel.hpp"
#include "regions/pixel_edges.hpp"
#include "regions/union_find.hpp"

namespace fuzzyseg {
namespace {

// A pixel edge as a number that orders by contrast, then pixel, then axis. A float that is not
// negative takes 31 bits, and orders as its bits do.
using EdgeKey = std::uint64_t;
constexpr EdgeKey no_edge = std::numeric_limits<EdgeKey>::max();

EdgeKey edge_key(float contrast2, Index pixel, Index axis) {
  return EdgeKey{std::bit_cast<std::uint32_t>(contrast2)} << 33 |
         static_cast<EdgeKey>(4 * pixel + axis);
}

class Absorber {
 public:
  Absorber(const Grid& grid, Label* labels, Label count, Index min_size)
      : blocks_(row_blocks(grid)),
        grid_(grid),
        steps_(axis_steps(grid)),
        labels_(labels),
        min_size_(min_size),
        regions_(count + 1),
        sizes_(count + 1),
        edges_(blocks_.number()) {
    std::iota(regions_.begin(), regions_.end(), 0);
    // Two distant pixels at a time, as neighbours would wait on one counter.
    const Index half = grid.size() / 2;
    for (Index pixel = 0; pixel < half; ++pixel)
      ++sizes_[labels[pixel]], ++sizes_[labels[pixel + half]];
    if (grid.size() % 2 != 0) ++sizes_[labels[grid.size() - 1]];
  }

  void collect_edges(const Planes<const float>& modes, const Context& context) {
    blocks_.run(context, [&](Index block, Index begin, Index end) {
      std::vector<EdgeKey> found(grid_.width), edges;
      for_each_edge_run(modes, begin, end, [&](const EdgeRun& run) {
        const Label* here = labels_ + run.first;
        Index count = 0;
        for (Index x = 0; x < run.count; ++x) {
          const Label first = here[x], second = here[x + run.step];
          found[count] = edge_key(run.contrasts2[x], run.first + x, run.axis);
          count += Index{first != second} & Index{std::min(first, second) != 0};
        }
        edges.insert(edges.end(), found.begin(), found.begin() + count);
      });
      edges_[block].assign(edges.begin(), edges.end());  // without the spare capacity
    });
  }

  // Returns false if nothing was left to merge.
  bool merge_once(const Context& context) {
    const std::vector<std::atomic<EdgeKey>> weakest = find_weakest_edges(context);
    const Index count = std::ssize(sizes_) - 1;
    std::vector<Label> merged(count + 1);  // indexed by region, as is everything else
    Label* parents = merged.data() + 1;
    std::iota(parents, parents + count, 0);
    for (Index region = 1; region <= count; ++region) {
      const EdgeKey edge = ~weakest[region].load(std::memory_order_relaxed);
      if (edge == no_edge) continue;
      const auto [first, second] = sides(edge);
      unite(parents, first - 1, second - 1);
    }
    std::vector<Label> sizes(number_sets(parents, count) + 1);
    for (Index region = 0; region <= count; ++region) sizes[merged[region]] += sizes_[region];
    for (Label& region : regions_) region = merged[region];
    sizes_ = std::move(sizes);
    return std::ssize(sizes_) - 1 < count;
  }

  Label relabel(const Context& context) {
    blocks_.run(context, [&](Index, Index begin, Index end) {
      for (Index pixel = begin * grid_.width; pixel < end * grid_.width; ++pixel) {
        labels_[pixel] = regions_[labels_[pixel]];
      }
    });
    return static_cast<Label>(sizes_.size() - 1);
  }

 private:
  [[nodiscard]] std::pair<Label, Label> sides(EdgeKey edge) const {
    const auto pixel = static_cast<Index>(edge >> 2 & 0x7FFFFFFF);
    return {regions_[labels_[pixel]], regions_[labels_[pixel + steps_[edge & 3]]]};
  }

  // For each small region, with its bits inverted so that 0 is none. Also drops the edges that no
  // small region has any more.
  std::vector<std::atomic<EdgeKey>> find_weakest_edges(const Context& context) {
    std::vector<std::atomic<EdgeKey>> weakest(sizes_.size());
    const auto offer = [&](Label region, EdgeKey inverted) {
      EdgeKey best = weakest[region].load(std::memory_order_relaxed);
      while (inverted > best &&
             !weakest[region].compare_exchange_weak(best, inverted, std::memory_order_relaxed)) {
      }
    };
    parallel_for(context, blocks_.number(), [&](Index block) {
      std::erase_if(edges_[block], [&](EdgeKey edge) {
        const auto [first, second] = sides(edge);
        const bool first_small = first != second && sizes_[first] < min_size_;
        const bool second_small = first != second && sizes_[second] < min_size_;
        offer(first, first_small ? ~edge : 0);
        offer(second, second_small ? ~edge : 0);
        return !(first_small || second_small);
      });
    });
    return weakest;
  }

  Blocks blocks_;
  Grid grid_;
  std::array<Index, 3> steps_;
  Label* labels_;
  Index min_size_;
  std::vector<Label> regions_;  // the present region of each of the labels
  std::vector<Label> sizes_;
  std::vector<std::vector<EdgeKey>> edges_;
};

}  // namespace

Label absorb_small_regions(const Planes<const float>& modes, Index min_size, Label count,
                           Label* labels, const Context& context) {
  if (min_size <= 1) return count;
  Absorber absorber(modes.grid, labels, count, min_size);
  absorber.collect_edges(modes, context);
  // Each round at least doubles every small region that has a neighbour.
  while (absorber.merge_once(context)) {
  }
  return absorber.relabel(context);
}

}  // namespace fuzzyseg

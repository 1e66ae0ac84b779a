#include "regions/absorb.hpp"

#include "fuzzyseg/regions.hpp"
#include "regions/pixel_edges.hpp"

namespace fuzzyseg {
namespace {

std::vector<Label> sizes_of(const Label* labels, Index size, Label count) {
  std::vector<Label> sizes(count + 1);
  // Two distant pixels at a time, as neighbours would wait on one counter.
  const Index half = size / 2;
  for (Index pixel = 0; pixel < half; ++pixel)
    ++sizes[labels[pixel]], ++sizes[labels[pixel + half]];
  if (size % 2 != 0) ++sizes[labels[size - 1]];
  return sizes;
}

EdgeLists edges_between(const Planes<const float>& modes, const Label* labels,
                        const Context& context) {
  const Blocks blocks = row_blocks(modes.grid);
  EdgeLists lists(blocks.number());
  blocks.run(context, [&](Index block, Index begin, Index end) {
    std::vector<EdgeKey> found(modes.grid.width), edges;
    for_each_edge_run(modes, begin, end, [&](const EdgeRun& run) {
      const Label* here = labels + run.first;
      Index count = 0;
      for (Index x = 0; x < run.count; ++x) {
        const Label first = here[x], second = here[x + run.step];
        found[count] = edge_key(run.contrasts2[x], run.first + x, run.axis);
        count += Index{first != second} & Index{std::min(first, second) != 0};
      }
      edges.insert(edges.end(), found.begin(), found.begin() + count);
    });
    lists[block].assign(edges.begin(), edges.end());  // without the spare capacity
  });
  return lists;
}

}  // namespace

Absorber<PixelEnds> pixel_absorber(const Planes<const float>& modes, Index min_size, Label count,
                                   const Label* labels, const Context& context) {
  return {sizes_of(labels, modes.grid.size(), count), edges_between(modes, labels, context),
          PixelEnds{labels, axis_steps(modes.grid)}, min_size};
}

Label absorb_small_regions(const Planes<const float>& modes, Index min_size, Label count,
                           Label* labels, const Context& context) {
  if (min_size <= 1) return count;
  Absorber absorber = pixel_absorber(modes, min_size, count, labels, context);
  // Each round at least doubles every small region that has a neighbour.
  for (Label before = 0; absorber.count() != before;) {
    before = absorber.count();
    absorber.merge(absorber.choose(context));
  }
  relabel({labels, labels + modes.grid.size()}, absorber.regions(), labels, context);
  return absorber.count();
}

}  // namespace fuzzyseg

#include "regions/absorb.hpp"

#include "fuzzyseg/regions.hpp"
#include "regions/labels.hpp"
#include "regions/pixel_edges.hpp"

namespace fuzzyseg {
namespace {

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

std::vector<Label> sizes_of(const Label* labels, Index size, Label count, const Context& context) {
  const Blocks blocks{size, divide_up(size, blocks_for_regions(size, count))};
  std::vector<std::vector<Label>> parts(blocks.number(), std::vector<Label>(count + 1));
  blocks.run(context, [&](Index block, Index begin, Index end) {
    // Four distant pixels at a time, as neighbours would wait on one counter.
    Label* sizes = parts[block].data();
    const Index quarter = (end - begin) / 4;
    for (Index pixel = begin; pixel < begin + quarter; ++pixel) {
      for (Index part = 0; part < 4; ++part) ++sizes[labels[pixel + part * quarter]];
    }
    for (Index pixel = begin + 4 * quarter; pixel < end; ++pixel) ++sizes[labels[pixel]];
  });
  return total_of(std::move(parts));
}

Absorber<PixelEnds> pixel_absorber(const Planes<const float>& modes, Index min_size,
                                   std::vector<Label> sizes, const Label* labels,
                                   const Context& context) {
  return {std::move(sizes), edges_between(modes, labels, context),
          PixelEnds{labels, axis_steps(modes.grid)}, min_size};
}

Label absorb_small_regions(const Planes<const float>& modes, Index min_size, Label count,
                           Label* labels, const Context& context) {
  if (min_size <= 1) return count;
  const Index size = checked(modes.grid).size();
  check_labels(labels, size, count);
  Absorber absorber =
      pixel_absorber(modes, min_size, sizes_of(labels, size, count, context), labels, context);
  absorber.finish(context);
  relabel({labels, labels + size}, absorber.regions(), labels, context);
  return absorber.count();
}

Label label_regions(const Planes<const float>& modes, double tolerance, Index min_size,
                    Label* labels, const Context& context) {
  const Label count = label_modes(modes, tolerance, labels, context);
  return absorb_small_regions(modes, min_size, count, labels, context);
}

}  // namespace fuzzyseg

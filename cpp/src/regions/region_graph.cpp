#include <algorithm>
#include <cmath>
#include <numeric>
#include <utility>

#include "fuzzyseg/regions.hpp"
#include "parallel.hpp"
#include "regions/pixel_edges.hpp"
#include "require.hpp"

namespace fuzzyseg {
namespace {

void check_labels(const Label* labels, Index size, Label count) {
  std::uint32_t largest = 0;
  for (Index i = 0; i < size; ++i)
    largest = std::max(largest, static_cast<std::uint32_t>(labels[i]));
  require(std::cmp_less_equal(largest, count), "labels must be from 0 to count");
}

struct Border {
  Label first = 0;
  Label second = 0;
  double length = 0;
  double contrast = 0;  // summed

  [[nodiscard]] bool joins(Label lower, Label higher) const {
    return first == lower && second == higher;
  }
};

// The borders in some rows. A border may be listed more than once.
std::vector<Border> find_borders(const Planes<const float>& features, const Label* labels,
                                 const Spacing& spacing, Index begin, Index end) {
  std::vector<Border> borders(1);
  std::vector<Index> recent(4096);  // a cache of places in `borders`
  std::vector<Index> crossings(features.grid.width);
  for_each_edge_run(features, begin, end, [&](const EdgeRun& run) {
    const Label* here = labels + run.first;
    const double length = 1 / (spacing[run.axis] * spacing[run.axis]);
    Index count = 0;
    for (Index x = 0; x < run.count; ++x) {
      crossings[count] = x;
      count += here[x] != here[x + run.step] ? 1 : 0;
    }
    for (Index i = 0; i < count; ++i) {
      const Index x = crossings[i];
      const auto [first, second] = std::minmax(here[x], here[x + run.step]);
      if (first == 0) continue;
      Index& place = recent[(Index{first} * 67 + second) % 4096];
      if (!borders[place].joins(first, second)) {
        place = std::ssize(borders);
        borders.push_back({first, second});
      }
      borders[place].length += length;
      borders[place].contrast += length * std::sqrt(std::min(run.contrasts2[x], 1e36F));
    }
  });
  borders.erase(borders.begin());
  return borders;
}

}  // namespace

RegionMeans region_means(const Planes<const float>& features, const Label* labels, Label count,
                         const Context& context) {
  const Index size = features.grid.size();
  check_labels(labels, size, count);
  std::vector<std::vector<double>> sums(features.channels + 1);
  parallel_for(sized_for(context, 2 * size), features.channels + 1, [&](Index c) {
    sums[c].resize(count + 1);
    // Four distant pixels at a time, as neighbours would wait on one sum.
    const Index quarter = divide_up(size, 4);
    for (Index start = 0; start < quarter; ++start) {
      for (Index pixel = start; pixel < size; pixel += quarter) {
        sums[c][labels[pixel]] += c < features.channels ? features.plane(c)[pixel] : 1;
      }
    }
  });
  RegionMeans result{{sums.back().begin() + 1, sums.back().end()}, {}};
  for (Index c = 0; c < features.channels; ++c) {
    for (Index i = 0; i < count; ++i) result.means.push_back(sums[c][i + 1] / result.areas[i]);
  }
  return result;
}

RegionBorders region_borders(const Planes<const float>& features, const Label* labels, Label count,
                             const Spacing& spacing, const Context& context) {
  check_labels(labels, features.grid.size(), count);
  const Blocks blocks = row_blocks(features.grid);
  std::vector<std::vector<Border>> parts(blocks.number());
  blocks.run(context, [&](Index block, Index begin, Index end) {
    parts[block] = find_borders(features, labels, spacing, begin, end);
  });

  // Two stable counting sorts, so that each border's parts are added in block order.
  std::vector<Border> borders;
  for (auto& part : parts) borders.insert(borders.end(), part.begin(), part.end()), part = {};
  std::vector<Border> sorted(borders.size());
  for (const auto key : {&Border::second, &Border::first}) {
    std::vector<Index> starts(Index{count} + 2);
    for (const Border& border : borders) ++starts[Index{border.*key} + 1];
    std::partial_sum(starts.begin(), starts.end(), starts.begin());
    for (const Border& border : borders) sorted[starts[border.*key]++] = border;
    std::swap(borders, sorted);
  }

  RegionBorders result;
  for (auto part = borders.begin(); part != borders.end();) {
    Border whole{part->first, part->second};
    for (; part != borders.end() && part->joins(whole.first, whole.second); ++part) {
      whole.length += part->length;
      whole.contrast += part->contrast;
    }
    result.first.push_back(whole.first - 1);
    result.second.push_back(whole.second - 1);
    result.lengths.push_back(whole.length);
    result.contrasts.push_back(whole.contrast / whole.length);
  }
  return result;
}

}  // namespace fuzzyseg

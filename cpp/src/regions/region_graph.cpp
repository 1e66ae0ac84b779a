#include <algorithm>
#include <cmath>
#include <iterator>
#include <numeric>
#include <utility>

#include "fuzzyseg/regions.hpp"
#include "parallel.hpp"
#include "regions/labels.hpp"
#include "regions/pixel_edges.hpp"
#include "require.hpp"

namespace fuzzyseg {
namespace {

struct Border {
  Label first = 0;
  Label second = 0;
  const double* sums = nullptr;

  [[nodiscard]] bool joins(Label lower, Label higher) const {
    return first == lower && second == higher;
  }
};

// The borders in some rows. A border may be listed more than once.
struct Part {
  std::vector<Border> borders;
  std::vector<double> sums;  // for each: its length, its contrast, and each map
};

Part find_borders(const Planes<const float>& features, const Planes<const float>& maps,
                  const Label* labels, const Spacing& spacing, Index begin, Index end) {
  const Index n_sums = 2 + maps.channels;
  Part part;
  std::vector<Index> recent(4096, -1);  // a cache of places in the part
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
      if (place < 0 || !part.borders[place].joins(first, second)) {
        place = std::ssize(part.borders);
        part.borders.push_back({first, second});
        part.sums.resize(part.sums.size() + n_sums);
      }
      double* sums = &part.sums[place * n_sums];
      sums[0] += length;
      sums[1] += length * std::sqrt(std::min(run.contrasts2[x], 1e36F));
      for (Index map = 0; map < maps.channels; ++map) {
        const float* values = maps.plane(map) + run.first + x;
        sums[2 + map] += length / 2 * (values[0] + values[run.step]);
      }
    }
  });
  for (Index i = 0; i < std::ssize(part.borders); ++i)
    part.borders[i].sums = &part.sums[i * n_sums];
  return part;
}

// By two stable counting sorts, so that each border's parts are added in block order.
std::vector<Border> in_order(std::vector<Part>& parts, Label count, const Context& context) {
  Index total = 0;
  for (const Part& part : parts) total += std::ssize(part.borders);
  std::vector<Border> borders, sorted;
  borders.reserve(total), sorted.reserve(total);
  for (Part& part : parts) {
    check_cancelled(context);
    std::ranges::copy(std::exchange(part.borders, {}), std::back_inserter(borders));
    sorted.resize(borders.size());
  }
  for (const auto key : {&Border::second, &Border::first}) {
    check_cancelled(context);
    std::vector<Index> starts(Index{count} + 2);
    for (const Border& border : borders) ++starts[Index{border.*key} + 1];
    std::partial_sum(starts.begin(), starts.end(), starts.begin());
    check_cancelled(context);
    for (const Border& border : borders) sorted[starts[border.*key]++] = border;
    std::swap(borders, sorted);
  }
  return borders;
}

}  // namespace

RegionMeans region_means(const Planes<const float>& features, const Label* labels, Label count,
                         const Context& context) {
  const Index size = checked(features.grid).size();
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

RegionBorders region_borders(const Planes<const float>& features, const Planes<const float>& maps,
                             const Label* labels, Label count, const Spacing& spacing,
                             const Context& context) {
  require(maps.channels == 0 || maps.grid == features.grid, "the maps do not match the image");
  check_labels(labels, features.grid.size(), count);
  const Blocks blocks = row_blocks(features.grid);
  std::vector<Part> parts(blocks.number());
  blocks.run(context, [&](Index block, Index begin, Index end) {
    parts[block] = find_borders(features, maps, labels, spacing, begin, end);
  });

  const std::vector<Border> borders = in_order(parts, count, context);
  RegionBorders result;
  result.first.reserve(borders.size()), result.second.reserve(borders.size());
  result.lengths.reserve(borders.size()),
      result.means.reserve(borders.size() * (1 + maps.channels));
  std::vector<double> sums(2 + maps.channels);
  for (auto part = borders.begin(); part != borders.end();) {
    check_now_and_then(context, std::ssize(result.first));
    const Border border = *part;
    std::ranges::fill(sums, 0);
    for (; part != borders.end() && part->joins(border.first, border.second); ++part) {
      for (Index i = 0; i < std::ssize(sums); ++i) sums[i] += part->sums[i];
    }
    result.first.push_back(border.first - 1);
    result.second.push_back(border.second - 1);
    result.lengths.push_back(sums[0]);
    for (Index i = 1; i < std::ssize(sums); ++i) result.means.push_back(sums[i] / sums[0]);
  }
  return result;
}

}  // namespace fuzzyseg

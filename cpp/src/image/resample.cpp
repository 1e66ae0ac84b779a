#include "fuzzyseg/resample.hpp"

#include <algorithm>
#include <cmath>
#include <vector>

#include "image/taps.hpp"
#include "parallel.hpp"
#include "require.hpp"

namespace fuzzyseg {
namespace {

void resample_row(const Taps& taps, const float* source, float* target) {
  const Index width = std::ssize(taps.first);
  const auto run = [&](auto count) {
    for (Index x = 0; x < width; ++x) {
      float sum = 0;
      for (Index i = 0; i < count; ++i)
        sum += taps.weights[x * count + i] * source[taps.first[x] + i];
      target[x] = sum;
    }
  };
  taps.count == 2 ? run(std::integral_constant<Index, 2>{}) : run(taps.count);
}

// Writes the weighted sum of value(pixel) over the sources of one target row.
template <class Value>
void sum_sources(const GridTaps& taps, const std::vector<RowTap>& rows, const float* plane,
                 std::vector<float>& line, float* target, Value value) {
  std::ranges::fill(line, 0.0F);
  for (const auto [row, weight] : rows) {
    const float* source = plane + row * taps.source.width;
    for (Index x = 0; x < taps.source.width; ++x) line[x] += weight * value(source[x]);
  }
  resample_row(taps.x, line.data(), target);
}

void resample_rows(const Planes<const float>& source, const Planes<float>& target,
                   const GridTaps& taps, Index begin, Index end) {
  const Index width = target.grid.width;
  std::vector<RowTap> rows;
  std::vector<float> line(source.grid.width), present(width);
  for (Index row = begin; row < end; ++row) {
    taps.rows_for(row, rows);
    const auto out = [&](Index c) { return target.plane(c) + row * width; };
    for (Index c = 0; c < source.channels; ++c) {
      sum_sources(taps, rows, source.plane(c), line, out(c), [](float value) { return value; });
    }
    int n_gaps = 0;
    for (Index x = 0; x < width; ++x) n_gaps += int{std::isnan(out(0)[x])};
    if (n_gaps == 0) continue;
    sum_sources(taps, rows, source.data, line, present.data(),
                [](float value) { return std::isnan(value) ? 0.0F : 1.0F; });
    for (Index c = 0; c < source.channels; ++c) {
      sum_sources(taps, rows, source.plane(c), line, out(c),
                  [](float value) { return std::isnan(value) ? 0.0F : value; });
      for (Index x = 0; x < width; ++x) out(c)[x] /= present[x];
    }
  }
}

}  // namespace

void resample(const Planes<const float>& source, const Planes<float>& target,
              const Context& context) {
  require(source.channels == target.channels, "the images differ in their channels");
  const GridTaps taps(checked(source.grid), checked(target.grid));
  const Index pixels_per_row =
      divide_up(std::max(source.grid.size(), target.grid.size()), target.grid.rows());
  const Blocks blocks{target.grid.rows(), divide_up(65'536, pixels_per_row)};
  blocks.run(context, [&](Index, Index begin, Index end) {
    resample_rows(source, target, taps, begin, end);
  });
}

}  // namespace fuzzyseg

// The weights with which one axis is resampled.
#pragma once

#include <algorithm>
#include <cmath>
#include <vector>

#include "fuzzyseg/views.hpp"

namespace fuzzyseg {

// Target i reads `count` consecutive sources from first[i]. Some of them may have no weight.
struct Taps {
  Index count;
  std::vector<Index> first;
  std::vector<float> weights;

  Taps(Index sources, Index targets)
      : count(taps_needed(sources, targets)), first(targets), weights(targets * count) {
    const double ratio = static_cast<double>(sources) / static_cast<double>(targets);
    const double half = std::max(ratio, 1.0) / 2;  // a box one source wide interpolates linearly
    for (Index i = 0; i < targets; ++i) {
      const double middle = std::clamp((static_cast<double>(i) + 0.5) * ratio, half,
                                       static_cast<double>(sources) - half);
      first[i] = std::clamp<Index>(static_cast<Index>(middle - half), 0, sources - count);
      for (Index tap = 0; tap < count; ++tap) {
        const auto start = static_cast<double>(first[i] + tap);
        const double shared = std::min(start + 1, middle + half) - std::max(start, middle - half);
        weights[i * count + tap] = shared > 1e-6 ? static_cast<float>(shared / (2 * half)) : 0;
      }
    }
  }

  [[nodiscard]] float weight(Index target, Index tap) const {
    return weights[target * count + tap];
  }

 private:
  static Index taps_needed(Index sources, Index targets) {
    return std::min(sources, sources / targets + (sources % targets == 0 ? 0 : 2));
  }
};

// The source rows that one target row reads, with their weights.
struct RowTap {
  Index row;
  float weight;
};

struct GridTaps {
  Grid source, target;
  Taps z, y, x;

  GridTaps(const Grid& from, const Grid& to)
      : source(from),
        target(to),
        z(from.depth, to.depth),
        y(from.height, to.height),
        x(from.width, to.width) {}

  void rows_for(Index row, std::vector<RowTap>& rows) const {
    const Index slice = row / target.height, line = row % target.height;
    rows.clear();
    for (Index i = 0; i < z.count; ++i) {
      for (Index j = 0; j < y.count; ++j) {
        const float weight = z.weight(slice, i) * y.weight(line, j);
        if (weight > 0)
          rows.push_back({(z.first[slice] + i) * source.height + y.first[line] + j, weight});
      }
    }
  }
};

}  // namespace fuzzyseg

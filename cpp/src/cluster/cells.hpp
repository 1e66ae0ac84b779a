// Points sorted into the cells of a grid, so that a ball meets few tiles.
#pragma once

#include <algorithm>
#include <vector>

#include "cluster/point_set.hpp"

namespace fuzzyseg {

template <class T>
class Cells {
 public:
  Cells(const PointSet<T>& points, double cell_size, Index tiles_per_leaf, const Context& context);

  [[nodiscard]] const PointSet<T>& points() const { return points_; }

  [[nodiscard]] Index count() const { return std::ssize(starts_) - 1; }

  // The cell's point that is nearest to its mean. A window on the mean itself could be empty.
  [[nodiscard]] Index seed(Index cell) const;

  [[nodiscard]] std::vector<Index> within(const std::vector<double>& center, double radius) const;

  // Calls function(first tile, number of tiles) for all the tiles that the ball may meet.
  template <class Function>
  void for_tiles_near(const std::vector<double>& center, double radius, const Function& function,
                      Index node = 1) const {
    const Index features = points_.features();
    double gap2 = 0;
    for (Index f = 0; f < features; ++f) {
      const double gap = std::max(
          {lows_[node * features + f] - center[f], center[f] - highs_[node * features + f], 0.0});
      gap2 += gap * gap;
    }
    if (gap2 > 1.001 * radius * radius) return;  // the margin covers the inner loop's rounding
    if (node < n_leaves_) {
      for_tiles_near(center, radius, function, 2 * node);
      for_tiles_near(center, radius, function, 2 * node + 1);
      return;
    }
    const Index first = (node - n_leaves_) * tiles_per_leaf_;
    function(first, std::min(tiles_per_leaf_, points_.n_tiles() - first));
  }

 private:
  void find_boxes(const Context& context);

  PointSet<T> points_;
  std::vector<Index> starts_{0};  // of each cell among the points, and then their end
  Index tiles_per_leaf_;
  // The boxes of a binary tree over the sorted points. Node i has the children 2i and 2i + 1.
  Index n_leaves_ = 1;
  std::vector<double> lows_;
  std::vector<double> highs_;
};

}  // namespace fuzzyseg

#include "objects/basins.hpp"

#include <algorithm>
#include <cmath>
#include <numeric>
#include <tuple>

#include "regions/union_find.hpp"

namespace fuzzyseg {
namespace {

// For each cell of the patch, the neighbour up the steepest slope, or itself. Elsewhere no_set.
std::vector<Label> uphill(const Patch& patch, const std::vector<float>& relief) {
  std::vector<float> closeness;
  const Index middle = patch.cells.front();
  for (const Index step : patch.neighbors) {
    const Position from = patch.position_of(middle), to = patch.position_of(middle + step);
    closeness.push_back(1 / std::hypot(to[0] - from[0], to[1] - from[1], to[2] - from[2]));
  }
  std::vector<float> heights(relief.size(), -1);
  for (const Label cell : patch.cells) heights[cell] = relief[cell];
  std::vector<Label> next(relief.size(), no_set);
  std::vector<float> steepest(patch.box.width);
  for (const auto [pixel, first, length] : patch.runs) {
    patch.poll();
    std::fill_n(steepest.begin(), length, 0.0F);
    Label* steps = &next[first];
    std::fill_n(steps, length, 0);
    for (Index i = 0; i < std::ssize(closeness); ++i) {
      const auto step = static_cast<Label>(patch.neighbors[i]);
      const float near = closeness[i], *here = &heights[first];
      for (Index x = 0; x < length; ++x) {
        const float slope = (here[x + step] - here[x]) * near, before = steepest[x];
        steps[x] += (step - steps[x]) & -Label{slope > before};
        steepest[x] = std::max(before, slope);
      }
    }
    for (Index x = 0; x < length; ++x) steps[x] += static_cast<Label>(first + x);
  }
  return next;
}

}  // namespace

Basins::Basins(const Patch& patch, const std::vector<float>& relief) {
  std::vector<Label> next = uphill(patch, relief);
  std::vector<Label> hill_of(next.size(), no_set);
  std::vector<float> peaks;
  for (const Label cell : patch.cells) {
    if (next[cell] != cell) continue;
    hill_of[cell] = n_hills_++;
    peaks.push_back(relief[cell]);
  }
  patch.poll();
  for (const Label cell : patch.cells)
    hills_.push_back(hill_of[cell] = hill_of[find_root(next.data(), cell)]);

  std::vector<Saddle> saddles;
  std::vector<Index> onwards = patch.neighbors, latest_of(n_hills_, -1);
  std::erase_if(onwards, [](Index step) { return step < 0; });
  for (Index done = 0; const Label cell : patch.cells) {
    check_now_and_then(patch.context, ++done);
    for (const Index step : onwards) {
      const Label here = hill_of[cell], there = hill_of[cell + step];
      if (there == here || there == no_set) continue;
      const Saddle saddle{std::min(here, there), std::max(here, there),
                          std::min(relief[cell], relief[cell + step])};
      // Of the many between two hills only the highest counts, and they mostly come in a row.
      Index& latest = latest_of[saddle.second];
      if (latest >= 0 && saddles[latest].first == saddle.first) {
        saddles[latest].height = std::max(saddles[latest].height, saddle.height);
      } else {
        latest = std::ssize(saddles);
        saddles.push_back(saddle);
      }
    }
  }
  Index comparisons = 0;
  std::ranges::sort(saddles, polling(patch.context, comparisons, std::greater{}),
                    [](const Saddle& s) { return std::tuple(s.height, s.first, s.second); });
  std::vector<Label> parents(n_hills_);
  std::iota(parents.begin(), parents.end(), 0);
  for (Saddle& saddle : saddles) {
    const Label first = find_root(parents.data(), saddle.first);
    const Label second = find_root(parents.data(), saddle.second);
    if (first == second) continue;
    const auto [lower, higher] = std::minmax({peaks[first], peaks[second]});
    saddle.prominence = 1 - saddle.height / lower;
    tree_.push_back(saddle);
    unite(parents.data(), first, second);
    peaks[first] = peaks[second] = higher;
  }
  std::ranges::stable_sort(tree_, std::greater{}, &Saddle::prominence);
}

Index Basins::count_deeper_than(float prominence) const {
  return std::ranges::count_if(
      tree_, [&](const Saddle& saddle) { return saddle.prominence > prominence; });
}

std::vector<Label> Basins::parts(Index first_rank, Index last_rank) const {
  std::vector<Label> sets(n_hills_);
  std::iota(sets.begin(), sets.end(), 0);
  for (Index rank = 0; rank < std::ssize(tree_); ++rank) {
    if (rank < first_rank || rank > last_rank)
      unite(sets.data(), tree_[rank].first, tree_[rank].second);
  }
  number_sets(sets.data(), n_hills_);
  std::vector<Label> result(hills_.size());
  std::ranges::transform(hills_, result.begin(), [&](Label hill) { return sets[hill]; });
  return result;
}

}  // namespace fuzzyseg

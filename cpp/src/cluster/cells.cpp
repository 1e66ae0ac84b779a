#include "cluster/cells.hpp"

#include <bit>
#include <cmath>
#include <cstdint>
#include <limits>
#include <numeric>
#include <unordered_map>
#include <utility>

#include "parallel.hpp"

namespace fuzzyseg {
namespace {

using Key = std::vector<std::int64_t>;

struct KeyHash {
  std::size_t operator()(const Key& key) const {
    std::uint64_t hash = 0;
    for (const std::int64_t part : key) {
      hash = (hash ^ static_cast<std::uint64_t>(part)) * 0x9E3779B97F4A7C15U;
    }
    return static_cast<std::size_t>(hash ^ hash >> 32);
  }
};

// The points of each occupied cell, with the cells in lexicographic order.
template <class T>
std::vector<std::vector<Index>> members_by_cell(const PointSet<T>& points, double cell_size) {
  std::unordered_map<Key, std::vector<Index>, KeyHash> cells;
  Key key(points.features());
  auto latest = cells.end();  // neighbouring pixels mostly share a cell
  for (Index point = 0; point < points.count(); ++point) {
    for (Index f = 0; f < points.features(); ++f) {
      key[f] = static_cast<std::int64_t>(std::floor(points.at(point, f) / cell_size + 0.5));
    }
    if (latest == cells.end() || latest->first != key) latest = cells.try_emplace(key).first;
    latest->second.push_back(point);
  }
  std::vector<decltype(&*cells.begin())> sorted;
  sorted.reserve(cells.size());
  for (auto& cell : cells) sorted.push_back(&cell);
  std::ranges::sort(sorted, {}, [](const auto* cell) -> const Key& { return cell->first; });
  std::vector<std::vector<Index>> members;
  members.reserve(sorted.size());
  for (auto* cell : sorted) members.push_back(std::move(cell->second));
  return members;
}

// A point of the set rather than the mean itself, so that its window is never empty.
template <class T>
Index nearest_to_mean(const PointSet<T>& points, Index begin, Index end) {
  std::vector<double> distances2(end - begin);
  for (Index f = 0; f < points.features(); ++f) {
    double sum = 0;
    for (Index point = begin; point < end; ++point) sum += points.at(point, f);
    const double mean = sum / static_cast<double>(end - begin);
    for (Index point = begin; point < end; ++point) {
      distances2[point - begin] += std::pow(points.at(point, f) - mean, 2);
    }
  }
  return begin + (std::ranges::min_element(distances2) - distances2.begin());
}

}  // namespace

template <class T>
Cells<T>::Cells(const PointSet<T>& points, double cell_size, Index tiles_per_leaf)
    : points_(0, points.features()), tiles_per_leaf_(tiles_per_leaf) {
  const std::vector<std::vector<Index>> cells = members_by_cell(points, cell_size);
  std::vector<Index> order;
  order.reserve(points.count());
  for (const auto& members : cells) {
    order.insert(order.end(), members.begin(), members.end());
    cell_ends_.push_back(std::ssize(order));
  }
  points_ = points.subset(order);
  find_boxes();
}

template <class T>
std::vector<Index> Cells<T>::seeds() const {
  std::vector<Index> seeds;
  seeds.reserve(cell_ends_.size());
  for (Index begin = 0; const Index end : cell_ends_) {
    seeds.push_back(nearest_to_mean(points_, std::exchange(begin, end), end));
  }
  return seeds;
}

template <class T>
std::vector<Index> Cells<T>::within(const std::vector<double>& center, double radius) const {
  std::vector<Index> members;
  for_tiles_near(center, radius, [&](Index first, Index n_tiles) {
    for (Index tile = first; tile < first + n_tiles; ++tile) {
      T distances2[tile_size] = {};
      for (Index f = 0; f < points_.features(); ++f) {
        const T* values = points_.tile(tile) + f * tile_size;
        const auto from = static_cast<T>(center[f]);
        for (Index i = 0; i < tile_size; ++i)
          distances2[i] += (values[i] - from) * (values[i] - from);
      }
      Index found[tile_size], count = 0;
      for (Index i = 0; i < std::min(tile_size, points_.count() - tile * tile_size); ++i) {
        found[count] = tile * tile_size + i;
        count += distances2[i] <= static_cast<T>(radius * radius) ? 1 : 0;
      }
      members.insert(members.end(), found, found + count);
    }
  });
  return members;
}

template <class T>
void Cells<T>::find_boxes() {
  const Index features = points_.features();
  while (n_leaves_ * tiles_per_leaf_ < points_.n_tiles()) n_leaves_ *= 2;
  lows_.assign(2 * n_leaves_ * features, std::numeric_limits<double>::infinity());
  highs_.assign(lows_.size(), -std::numeric_limits<double>::infinity());
  const auto widen = [&](Index node, Index feature, double low, double high) {
    const Index at = node * features + feature;
    lows_[at] = std::min(lows_[at], low);
    highs_[at] = std::max(highs_[at], high);
  };
  for (Index point = 0; point < points_.count(); ++point) {
    const Index leaf = n_leaves_ + point / (tiles_per_leaf_ * tile_size);
    for (Index f = 0; f < features; ++f) widen(leaf, f, points_.at(point, f), points_.at(point, f));
  }
  for (Index node = 2 * n_leaves_ - 1; node > 1; --node) {
    for (Index f = 0; f < features; ++f) {
      widen(node / 2, f, lows_[node * features + f], highs_[node * features + f]);
    }
  }
}

template class Cells<float>;
template class Cells<double>;

}  // namespace fuzzyseg

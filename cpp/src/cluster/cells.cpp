#include "cluster/cells.hpp"

#include <bit>
#include <cmath>
#include <cstdint>
#include <iterator>
#include <limits>
#include <unordered_map>
#include <utility>

#include "parallel.hpp"

namespace fuzzyseg {
namespace {

using Key = std::vector<double>;  // whole numbers, of any size

struct KeyHash {
  std::size_t operator()(const Key& key) const {
    std::uint64_t hash = 0;
    for (const double part : key)
      hash = (std::rotr(hash, 32) ^ std::rotr(std::bit_cast<std::uint64_t>(part), 32)) *
             0x9E3779B97F4A7C15U;
    return static_cast<std::size_t>(hash ^ hash >> 32);
  }
};

struct Cell {
  Key key;
  std::vector<Index> members;
};

template <class T>
std::vector<Cell> cells_among(const PointSet<T>& points, Index begin, Index end, double cell_size) {
  std::unordered_map<Key, std::vector<Index>, KeyHash> members;
  Key key(points.features());
  std::vector<Index>* latest = nullptr;  // neighbouring pixels mostly share a cell
  for (Index point = begin; point < end; ++point) {
    bool moved = false;
    for (Index f = 0; f < points.features(); ++f) {
      const double place = std::floor(points.at(point, f) / cell_size + 0.5);
      moved |= place != std::exchange(key[f], place);
    }
    if (moved || latest == nullptr) latest = &members[key];
    latest->push_back(point);
  }
  std::vector<Cell> cells;
  cells.reserve(members.size());
  for (auto& [place, list] : members) cells.push_back({place, std::move(list)});
  return cells;
}

// In lexicographic order. A cell is listed once for each block of points that has some in it.
template <class T>
std::vector<Cell> occupied_cells(const PointSet<T>& points, double cell_size,
                                 const Context& context) {
  const Blocks blocks{points.count(), 16'384};
  std::vector<std::vector<Cell>> parts(blocks.number());
  blocks.run(context, [&](Index block, Index begin, Index end) {
    parts[block] = cells_among(points, begin, end, cell_size);
  });
  std::vector<Cell> cells;
  for (std::vector<Cell>& part : parts) std::ranges::move(part, std::back_inserter(cells));
  Index comparisons = 0;
  std::ranges::stable_sort(cells, polling(context, comparisons, std::less{}), &Cell::key);
  return cells;
}

}  // namespace

template <class T>
Cells<T>::Cells(const PointSet<T>& points, double cell_size, Index tiles_per_leaf,
                const Context& context)
    : points_(0, points.features()), tiles_per_leaf_(tiles_per_leaf) {
  const std::vector<Cell> cells = occupied_cells(points, cell_size, context);
  std::vector<Index> order;
  order.reserve(points.count());
  for (auto cell = cells.begin(); cell != cells.end(); ++cell) {
    order.insert(order.end(), cell->members.begin(), cell->members.end());
    if (cell + 1 == cells.end() || cell[1].key != cell->key) starts_.push_back(std::ssize(order));
  }
  points_ = points.subset(order, context);
  find_boxes(context);
}

template <class T>
Index Cells<T>::seed(Index cell) const {
  const Index begin = starts_[cell], end = starts_[cell + 1];
  std::vector<double> mean(points_.features());
  for (Index f = 0; f < points_.features(); ++f) {
    double sum = 0;
    for (Index point = begin; point < end; ++point) sum += points_.at(point, f);
    mean[f] = sum / static_cast<double>(end - begin);
  }
  std::pair<double, Index> nearest{unbounded, begin};
  for (Index point = begin; point < end; ++point)
    nearest = std::min(nearest, {points_.distance2(point, mean.data()), point});
  return nearest.second;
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
void Cells<T>::find_boxes(const Context& context) {
  const Index features = points_.features();
  while (n_leaves_ * tiles_per_leaf_ < points_.n_tiles()) n_leaves_ *= 2;
  lows_.assign(2 * n_leaves_ * features, std::numeric_limits<double>::infinity());
  highs_.assign(lows_.size(), -std::numeric_limits<double>::infinity());
  const auto widen = [&](Index node, Index feature, double low, double high) {
    const Index at = node * features + feature;
    lows_[at] = std::min(lows_[at], low);
    highs_[at] = std::max(highs_[at], high);
  };
  Blocks{points_.n_tiles(), 64 * tiles_per_leaf_}.run(context, [&](Index, Index begin, Index end) {
    for (Index tile = begin; tile < end; ++tile) {
      const Index length = std::min(tile_size, points_.count() - tile * tile_size);
      for (Index f = 0; f < features; ++f) {
        const T* values = points_.tile(tile) + f * tile_size;
        T low = values[0], high = low;
        for (Index i = 1; i < length; ++i)
          low = std::min(low, values[i]), high = std::max(high, values[i]);
        widen(n_leaves_ + tile / tiles_per_leaf_, f, low, high);
      }
    }
  });
  for (Index node = 2 * n_leaves_ - 1; node > 1; --node) {
    for (Index f = 0; f < features; ++f) {
      widen(node / 2, f, lows_[node * features + f], highs_[node * features + f]);
    }
  }
}

template class Cells<float>;
template class Cells<double>;

}  // namespace fuzzyseg

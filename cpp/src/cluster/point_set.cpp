#include "cluster/point_set.hpp"

#include <algorithm>
#include <cmath>
#include <limits>
#include <numeric>

#include "parallel.hpp"
#include "require.hpp"

namespace fuzzyseg {
namespace {

// Calls function(first, length) for each run of used points in [begin, end).
template <class T, class Function>
void for_each_run(const Points<T>& points, Index begin, Index end, const Function& function) {
  while (begin < end) {
    Index stop = begin;
    while (stop < end && is_used(points, stop)) ++stop;
    if (stop > begin) function(begin, stop - begin);
    begin = stop + 1;
  }
}

// The largest magnitude among the features of some whole tiles. Their weights must be finite too.
template <class T>
T largest_value(const PointSet<T>& points, Index first_tile, Index last_tile) {
  T largest[tile_size] = {}, zeros[tile_size] = {};
  for (Index tile = first_tile; tile < last_tile; ++tile) {
    const T* values = points.tile(tile);
    for (Index f = 0; f < points.features(); ++f, values += tile_size) {
      for (Index i = 0; i < tile_size; ++i) {
        largest[i] = std::max(largest[i], std::abs(values[i]));
        zeros[i] *= values[i];
      }
    }
    for (Index i = 0; i < tile_size; ++i) zeros[i] *= values[i];
  }
  require(std::ranges::count(zeros, T(0)) == tile_size,
          "points must be finite, and so must their differences and weights");
  return std::ranges::max(largest);
}

// Divides the points by a unit near their size, and returns it.
template <class T>
double normalize(PointSet<T>& points, const Context& context) {
  const Blocks blocks{points.n_tiles(), 256};
  std::vector<T> largest(blocks.number() + 1);
  blocks.run(context, [&](Index block, Index begin, Index end) {
    largest[block] = largest_value(points, begin, end);
  });
  const T size = std::ranges::max(largest);
  const double unit =
      power_of_two_near(size > 0 ? std::max(size, std::numeric_limits<T>::min()) : 0);
  blocks.run(context, [&](Index, Index begin, Index end) {
    const auto scale = static_cast<T>(1 / unit);
    const Index length = points.features() * tile_size;
    for (Index tile = begin; tile < end; ++tile) {
      T* values = points.tile(tile);
      for (Index i = 0; i < length; ++i) values[i] *= scale;
    }
  });
  return unit;
}

}  // namespace

template <class T>
PointSet<T>::PointSet(Index count, Index features)
    : count_(count), features_(features), values_(n_tiles() * (features + 1) * tile_size) {
  // The points that pad the last tile weigh nothing.
  if (count > 0) std::fill(tile(n_tiles() - 1), tile(n_tiles()), T(0));
}

template <class T>
std::vector<double> PointSet<T>::position(Index point) const {
  std::vector<double> values(features_);
  for (Index f = 0; f < features_; ++f) values[f] = at(point, f);
  return values;
}

template <class T>
void PointSet<T>::fill(Index to, const Points<T>& points, Index first, Index length,
                       const Frame& frame) {
  for (const Index end = first + length; first < end;) {
    const Index run = std::min(end - first, tile_size - to % tile_size);
    cluster_kernels<T>().fill({points.data + first * points.point_stride, run, features_,
                               points.point_stride, points.feature_stride},
                              frame.origin.data(), 1 / frame.unit, &at(to, 0));
    if (points.weights) {
      std::copy_n(points.weights + first, run, &weight(to));
    } else {
      std::fill_n(&weight(to), run, T(1));
    }
    first += run;
    to += run;
  }
}

template <class T>
PointSet<T> PointSet<T>::subset(std::span<const Index> chosen, const Context& context) const {
  PointSet result(std::ssize(chosen), features_);
  Blocks{result.count(), 16'384}.run(context, [&](Index, Index begin, Index end) {
    for (Index i = begin; i < end; ++i) {
      const T* from = &at(chosen[i], 0);
      T* to = &result.at(i, 0);
      for (Index f = 0; f <= features_; ++f) to[f * tile_size] = from[f * tile_size];
    }
  });
  return result;
}

template <class T>
PointSet<T> pack(const Points<T>& points, const Frame& frame, const Context& context) {
  const Context threads = sized_for(context, 4 * points.count * points.features);
  const Blocks blocks{points.count, 16'384};
  std::vector<Index> starts(blocks.number() + 1);
  blocks.run(threads, [&](Index block, Index begin, Index end) {
    Index used = 0;
    for (Index point = begin; point < end; ++point) used += Index{is_used(points, point)};
    starts[block + 1] = used;
  });
  std::partial_sum(starts.begin(), starts.end(), starts.begin());

  PointSet<T> packed(starts.back(), points.features);
  blocks.run(threads, [&](Index block, Index begin, Index end) {
    Index to = starts[block];
    const auto copy = [&](Index first, Index length) {
      packed.fill(to, points, first, length, frame);
      to += length;
    };
    if (starts[block + 1] - to == end - begin) {
      copy(begin, end - begin);
    } else {
      for_each_run(points, begin, end, copy);
    }
  });
  return packed;
}

template <class T>
Packed<T> pack(const Points<T>& points, const Context& context) {
  Frame frame{typical_point(points)};
  PointSet<T> packed = pack(points, frame, context);
  frame.unit = normalize(packed, sized_for(context, points.count * points.features));
  return {std::move(frame), std::move(packed)};
}

template <class T>
KernelPrototypes<T>::KernelPrototypes(const Prototypes& prototypes)
    : model_(prototypes.model),
      features_(prototypes.features),
      width_(prototypes.width()),
      rows_(prototypes.values.size()) {
  std::ranges::transform(prototypes.values, rows_.begin(),
                         [](double value) { return static_cast<T>(value); });
  if (model_.kind != Kind::geometric_ellipse) return;
  for (Index k = 0; k < prototypes.count(); ++k) {
    const double* map = prototypes.row(k) + 2;
    const double determinant = map[0] * map[2] - map[1] * map[1];
    T* inverse = rows_.data() + k * width_ + 2;
    inverse[0] = static_cast<T>(map[2] / determinant);
    inverse[1] = static_cast<T>(-map[1] / determinant);
    inverse[2] = static_cast<T>(map[0] / determinant);
  }
}

#define FUZZYSEG_INSTANTIATE(T)                                              \
  template class PointSet<T>;                                                \
  template class KernelPrototypes<T>;                                        \
  template PointSet<T> pack(const Points<T>&, const Frame&, const Context&); \
  template Packed<T> pack(const Points<T>&, const Context&);
FUZZYSEG_INSTANTIATE(float)
FUZZYSEG_INSTANTIATE(double)

}  // namespace fuzzyseg

#include "cluster/point_set.hpp"

#include <algorithm>
#include <cmath>
#include <limits>
#include <numeric>

#include "parallel.hpp"
#include "require.hpp"

namespace fuzzyseg {
namespace {

double power_of_two_near(double size) {
  return size > 0 ? std::ldexp(1.0, std::clamp(std::ilogb(size), -1000, 1000)) : 1;
}

double median(std::vector<double>& values) {
  const auto middle = values.begin() + std::ssize(values) / 2;
  std::ranges::nth_element(values, middle);
  return *middle;
}

template <class T>
bool is_used(const Points<T>& points, Index point) {
  return !std::isnan(points.at(point, 0)) && (!points.weights || points.weights[point] > 0);
}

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

// The median of a few points: a mean could be dragged far from all the points but one.
template <class T>
std::vector<double> typical_point(const Points<T>& points) {
  std::vector<Index> sample;
  const Index step = divide_up(points.count, 15);
  for (Index point = 0; point < points.count; ++point) {
    if (!is_used(points, point)) continue;
    sample.push_back(point);
    point += step - 1;
  }
  std::vector<double> typical(points.features);
  std::vector<double> values(sample.size());
  for (Index f = 0; f < points.features && !sample.empty(); ++f) {
    std::ranges::transform(sample, values.begin(),
                           [&](Index point) { return points.at(point, f); });
    typical[f] = median(values);
  }
  return typical;
}

// The largest magnitude among the features of some whole tiles.
template <class T>
T largest_value(const PointSet<T>& points, Index first_tile, Index last_tile) {
  T largest[tile_size] = {};
  for (Index tile = first_tile; tile < last_tile; ++tile) {
    for (Index f = 0; f < points.features(); ++f) {
      const T* values = points.tile(tile) + f * tile_size;
      for (Index i = 0; i < tile_size; ++i) largest[i] = std::max(largest[i], std::abs(values[i]));
    }
  }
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
  require(std::isfinite(size), "points must be finite, and so must their differences");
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

// Calls function(value, its origin) for each number of each prototype. A length's origin is 0.
template <class Function>
Prototypes transformed(Prototypes prototypes, const std::vector<double>& origin,
                       Function function) {
  Model& model = prototypes.model;
  for (double* length : {&model.noise_distance, &model.min_size, &model.max_size}) {
    *length = function(*length, 0);
  }
  const Index n_coordinates = prototypes.positions() * prototypes.features;
  for (Index k = 0; k < prototypes.count(); ++k) {
    double* row = prototypes.row(k);
    for (Index i = 0; i < prototypes.measures(); ++i) {
      row[i] = function(row[i], i < n_coordinates ? origin[i % prototypes.features] : 0);
    }
  }
  return prototypes;
}

}  // namespace

Prototypes Frame::enter(Prototypes prototypes) const {
  return transformed(std::move(prototypes), origin,
                     [&](double value, double start) { return (value - start) / unit; });
}

Prototypes Frame::leave(Prototypes prototypes) const {
  return transformed(std::move(prototypes), origin,
                     [&](double value, double start) { return value * unit + start; });
}

Frame frame_of(const Prototypes& prototypes) {
  const Points<double> first_positions{prototypes.values.data(), prototypes.count(),
                                       prototypes.features, prototypes.width(), 1};
  Frame frame{typical_point(first_positions)};
  double size = 0;
  const Prototypes centered = frame.enter(prototypes);
  for (Index k = 0; k < prototypes.count(); ++k) {
    for (Index i = 0; i < prototypes.measures(); ++i)
      size = std::max(size, std::abs(centered.row(k)[i]));
  }
  if (size == 0) {
    for (const double value : frame.origin) size = std::max(size, std::abs(value));
  }
  frame.unit = power_of_two_near(size);
  return frame;
}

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
      rows_(prototypes.values.begin(), prototypes.values.end()) {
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

void check_model(Model model, Index features) {
  require(model.m >= 1 && std::isfinite(model.m), "m must be at least 1");
  require(model.noise_distance >= 0 && model.min_size >= 0 && model.min_size <= model.max_size,
          "the noise distance and the sizes must be 0 or more, and in order");
  require(features >= 1, "points need at least one feature");
  require(model.kind != Kind::adaptive_center || features <= max_adaptive_features,
          "adaptive centres take at most 128 features");
  require(!is_shell(model.kind) || features <= max_shell_features,
          "rings and ellipses take at most 16 features");
  require(model.kind != Kind::geometric_ellipse || features == 2,
          "the geometric ellipse takes two features");
}

void check_prototypes(const Prototypes& prototypes, Index features) {
  check_model(prototypes.model, features);
  require(
      prototypes.features == features && std::ssize(prototypes.values) % prototypes.width() == 0,
      "prototypes do not match the points' features");
  // Labels pass through floats.
  require(prototypes.count() >= 1 && prototypes.count() <= 1 << std::numeric_limits<float>::digits,
          "there must be from 1 to 2^24 prototypes");
  require(std::ranges::all_of(prototypes.values, [](double value) { return std::isfinite(value); }),
          "prototypes must be finite");
}

#define FUZZYSEG_INSTANTIATE(T)                                              \
  template class PointSet<T>;                                                \
  template class KernelPrototypes<T>;                                        \
  template PointSet<T> pack(const Points<T>&, const Frame&, const Context&); \
  template Packed<T> pack(const Points<T>&, const Context&);
FUZZYSEG_INSTANTIATE(float)
FUZZYSEG_INSTANTIATE(double)

}  // namespace fuzzyseg

// Points as the inner loops want them: near the origin, near unit size, and in tiles.
#pragma once

#include <span>
#include <type_traits>
#include <vector>

#include "buffer.hpp"
#include "cluster/frame.hpp"
#include "simd/kernels.hpp"

namespace fuzzyseg {

using simd::tile_size;

template <class T>
class PointSet {
 public:
  // Room for `count` points, each of which must then be set.
  PointSet(Index count, Index features);

  [[nodiscard]] Index count() const { return count_; }
  [[nodiscard]] Index features() const { return features_; }
  [[nodiscard]] Index n_tiles() const { return (count_ + tile_size - 1) / tile_size; }
  [[nodiscard]] T* tile(Index index) const {
    return values_.data() + index * (features_ + 1) * tile_size;
  }
  [[nodiscard]] T& at(Index point, Index feature) const {
    return tile(point / tile_size)[feature * tile_size + point % tile_size];
  }
  [[nodiscard]] T& weight(Index point) const { return at(point, features_); }
  [[nodiscard]] std::vector<double> position(Index point) const;
  [[nodiscard]] double distance2(Index point, const double* to) const {
    double sum = 0;
    for (Index f = 0; f < features_; ++f) sum += (at(point, f) - to[f]) * (at(point, f) - to[f]);
    return sum;
  }

  // Sets `length` points, from `to` onwards, to those of `points` from `first` onwards.
  void fill(Index to, const Points<T>& points, Index first, Index length, const Frame& frame);
  [[nodiscard]] PointSet subset(std::span<const Index> chosen, const Context& context = {1}) const;

 private:
  Index count_;
  Index features_;
  Buffer<T> values_;
};

template <class T>
struct Packed {
  Frame frame;
  PointSet<T> points;
};

// The points that are present and have weight, in the given frame or in one around them.
template <class T>
PointSet<T> pack(const Points<T>& points, const Frame& frame, const Context& context);
template <class T>
Packed<T> pack(const Points<T>& points, const Context& context);

// Prototypes, inside a frame, in the form that the inner loops read.
template <class T>
class KernelPrototypes {
 public:
  explicit KernelPrototypes(const Prototypes& prototypes);

  [[nodiscard]] simd::ClusterTask<T> task(const T* tiles, Index n_tiles) const {
    return {tiles, n_tiles, features_, model_, rows_.data(), std::ssize(rows_) / width_, width_};
  }

 private:
  Model model_;
  Index features_;
  Index width_;
  std::vector<T> rows_;
};

template <class T>
const simd::ClusterKernels<T>& cluster_kernels() {
  if constexpr (std::is_same_v<T, float>) {
    return simd::kernels().cluster32;
  } else {
    return simd::kernels().cluster64;
  }
}

}  // namespace fuzzyseg

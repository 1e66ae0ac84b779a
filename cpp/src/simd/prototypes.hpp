// For each kind of prototype: the squared distance to it, and the sums that its update needs.
// Sum 0 is always the total weight, and the caller adds it. cluster/update.cpp reads the rest.
#pragma once

#include "simd/vectors.hpp"

namespace fuzzyseg::simd::FUZZYSEG_TIER {

template <class Points, class T>
XSIMD_INLINE Pack<T> distance2_to(const Points& x, const T* position) {
  Pack<T> offset = x[0] - position[0];
  Pack<T> sum = offset * offset;
  for (Index f = 1; f < x.features; ++f) {
    offset = x[f] - position[f];
    sum = fma(offset, offset, sum);
  }
  return sum;
}

// Some consecutive points of one tile.
template <class T>
struct PointPack {
  const T* data;
  Index features;

  XSIMD_INLINE Pack<T> operator[](Index feature) const {
    return Pack<T>::load(data + feature * tile_size);
  }
  [[nodiscard]] XSIMD_INLINE Pack<T> weight() const { return (*this)[features]; }
};

// The same in registers, for a few features.
template <class T, Index Features>
struct HeldPack {
  static constexpr Index features = Features;
  Pack<T> values[Features];

  XSIMD_INLINE explicit HeldPack(PointPack<T> x) {
    for (Index f = 0; f < Features; ++f) values[f] = x[f];
  }
  XSIMD_INLINE const Pack<T>& operator[](Index feature) const { return values[feature]; }
};

// Keeps the direction from a centre to a point that lies on it at 0, not NaN.
template <class T>
XSIMD_INLINE Pack<T> divide_by_length(const Pack<T>& value, const Pack<T>& length) {
  return value / max(length, T(1e-18));
}

// Gauss-Newton's equations: for each parameter, a row of the lower triangle, then the gradient.
template <class T>
XSIMD_INLINE void add_normal_equations(const Pack<T>* jacobian, Index parameters,
                                       const Pack<T>& residual, const Pack<T>& weight,
                                       Batch<T>* sums) {
  for (Index i = 0; i < parameters; ++i) {
    const Pack<T> weighted = weight * jacobian[i];
    for (Index j = 0; j <= i; ++j) add_to(*sums++, weighted, jacobian[j]);
    add_to(*sums++, weighted, residual);
  }
}

template <class T>
struct Center {
  XSIMD_INLINE static Pack<T> distance2(const auto& x, const T* row) {
    return distance2_to(x, row);
  }
  // Offsets from the centre lose less to rounding than positions, and are 0 on identical points.
  XSIMD_INLINE static void add(const auto& x, const T* row, const Pack<T>& weight, Batch<T>* sums) {
    for (Index f = 0; f < x.features; ++f) add_to(sums[f], weight, x[f] - row[f]);
  }
};

template <class T>
struct AdaptiveCenter {
  XSIMD_INLINE static Pack<T> distance2(PointPack<T> x, const T* row) {
    const T* map = row + x.features;
    Pack<T> sum = T(0);
    for (Index f = 0; f < x.features; ++f) {
      Pack<T> whitened = T(0);
      for (Index g = 0; g <= f; ++g) whitened = fma(x[g] - row[g], Pack<T>(*map++), whitened);
      sum = fma(whitened, whitened, sum);
    }
    return sum;
  }
  // For each feature: a row of the lower triangle of the offsets' products, then the offset.
  XSIMD_INLINE static void add(PointPack<T> x, const T* row, const Pack<T>& weight,
                               Batch<T>* sums) {
    for (Index f = 0; f < x.features; ++f) {
      const Pack<T> weighted = weight * (x[f] - row[f]);
      for (Index g = 0; g <= f; ++g) add_to(*sums++, weighted, x[g] - row[g]);
      add_to(*sums++, weighted);
    }
  }
};

template <class T>
struct Ring {
  XSIMD_INLINE static Pack<T> distance2(PointPack<T> x, const T* row) {
    const Pack<T> residual = sqrt(distance2_to(x, row)) - row[x.features];
    return residual * residual;
  }
};

template <class T>
struct PaperRing : Ring<T> {
  // The residual; then for each feature the residual along the unit vector, and the unit vector.
  XSIMD_INLINE static void add(PointPack<T> x, const T* row, const Pack<T>& weight,
                               Batch<T>* sums) {
    const Pack<T> distance = sqrt(distance2_to(x, row));
    const Pack<T> residual = distance - row[x.features];
    add_to(sums[0], weight, residual);
    add_pull(x, row, distance, residual, weight, sums + 1);
  }

  XSIMD_INLINE static void add_pull(PointPack<T> x, const T* position, const Pack<T>& distance,
                                    const Pack<T>& residual, const Pack<T>& weight,
                                    Batch<T>* sums) {
    const Pack<T> scale = divide_by_length(weight, distance);
    for (Index f = 0; f < x.features; ++f) {
      const Pack<T> direction = scale * (x[f] - position[f]);  // the paper's cosine and sine
      add_to(sums[2 * f], direction, residual);
      add_to(sums[2 * f + 1], direction);
    }
  }
};

template <class T>
struct PaperEllipse {
  XSIMD_INLINE static Pack<T> distance2(PointPack<T> x, const T* row) {
    const Pack<T> residual = sqrt(distance2_to(x, row)) + sqrt(distance2_to(x, row + x.features)) -
                             row[2 * x.features];  // eq. 5
    return residual * residual;
  }
  // As for a ring, with a pull on each focus.
  XSIMD_INLINE static void add(PointPack<T> x, const T* row, const Pack<T>& weight,
                               Batch<T>* sums) {
    const Pack<T> first = sqrt(distance2_to(x, row));
    const Pack<T> second = sqrt(distance2_to(x, row + x.features));
    const Pack<T> residual = first + second - row[2 * x.features];
    add_to(sums[0], weight, residual);
    PaperRing<T>::add_pull(x, row, first, residual, weight, sums + 1);
    PaperRing<T>::add_pull(x, row + x.features, second, residual, weight,
                           sums + 1 + 2 * x.features);
  }
};

template <class T>
struct GeometricRing : Ring<T> {
  XSIMD_INLINE static void add(PointPack<T> x, const T* row, const Pack<T>& weight,
                               Batch<T>* sums) {
    const Pack<T> distance = sqrt(distance2_to(x, row));
    const Pack<T> inverse = divide_by_length(Pack<T>(1), distance);
    Pack<T> jacobian[max_shell_features + 1];
    for (Index f = 0; f < x.features; ++f) jacobian[f] = (row[f] - x[f]) * inverse;
    jacobian[x.features] = T(-1);
    add_normal_equations(jacobian, x.features + 1, distance - row[x.features], weight, sums);
  }
};

// With C the inverse of the map B and y = C (x - centre), the outline is |y| = 1. The residual is
// |y| - 1 over the norm of its gradient: Sampson's distance, in a form that is exact for circles.
template <class T>
struct GeometricEllipse {
  struct Vector {
    Pack<T> u, v;
    [[nodiscard]] XSIMD_INLINE Pack<T> norm() const { return sqrt(fma(u, u, v * v)); }
    XSIMD_INLINE Vector mapped(const T* row) const {
      return {fma(u, row[2], v * row[3]), fma(u, row[3], v * row[4])};
    }
  };

  struct Residual {
    Vector y, g;  // g = C y
    Pack<T> level, inverse_slope, value;

    XSIMD_INLINE Residual(PointPack<T> x, const T* row)
        // The nudge gives a point on the centre a direction, and so a distance.
        : y(Vector{x[0] - row[0] + T(1e-12), x[1] - row[1]}.mapped(row)),
          g(y.mapped(row)),
          level(y.norm()),
          inverse_slope(divide_by_length(Pack<T>(1), g.norm())),
          value((level - T(1)) * level * inverse_slope) {}
  };

  XSIMD_INLINE static Pack<T> distance2(PointPack<T> x, const T* row) {
    const Pack<T> residual = Residual(x, row).value;
    return residual * residual;
  }

  XSIMD_INLINE static void add(PointPack<T> x, const T* row, const Pack<T>& weight,
                               Batch<T>* sums) {
    const Residual r(x, row);
    // Near the centre the derivatives grow without bound, and would swamp the outline's points.
    const Pack<T> inverse_slope = if_less(r.level, T(0.01), T(0), r.inverse_slope);
    const Pack<T> along = (T(2) - divide_by_length(Pack<T>(1), r.level)) * inverse_slope;
    const Pack<T> bend = r.value * inverse_slope * inverse_slope;
    const Vector h = Vector{bend * r.g.u, bend * r.g.v}.mapped(row);
    const Vector k = h.mapped(row);
    const Vector p{k.u - along * r.g.u, k.v - along * r.g.v};
    const Pack<T> jacobian[5] = {p.u, p.v, fma(p.u, r.y.u, h.u * r.g.u),
                                 fma(p.u, r.y.v, p.v * r.y.u) + fma(h.u, r.g.v, h.v * r.g.u),
                                 fma(p.v, r.y.v, h.v * r.g.v)};
    add_normal_equations(jacobian, 5, r.value, weight, sums);
  }
};

// Calls function(prototype type) for the kind.
template <class T, class Function>
XSIMD_INLINE auto with_prototype(Kind kind, Function function) {
  switch (kind) {
    case Kind::paper_ring:
      return function(PaperRing<T>{});
    case Kind::paper_ellipse:
      return function(PaperEllipse<T>{});
    case Kind::geometric_ring:
      return function(GeometricRing<T>{});
    case Kind::geometric_ellipse:
      return function(GeometricEllipse<T>{});
    case Kind::adaptive_center:
      return function(AdaptiveCenter<T>{});
    default:
      return function(Center<T>{});
  }
}

}  // namespace fuzzyseg::simd::FUZZYSEG_TIER

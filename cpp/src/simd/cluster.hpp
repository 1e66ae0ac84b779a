// Distances, memberships and sums, fused so that a point is read once a round.
#pragma once

#include <limits>

#include "simd/power.hpp"
#include "simd/prototypes.hpp"

namespace fuzzyseg::simd::FUZZYSEG_TIER {

template <class T>
XSIMD_INLINE PointPack<T> pack_at(const ClusterTask<T>& task, std::size_t first) {
  const T* tile = task.tiles + first / tile_size * (task.features + 1) * tile_size;
  return {tile + first % tile_size, task.features};
}

// Calls function(points, index of the first of them).
template <class T, class Function>
XSIMD_INLINE void for_each_pack(const ClusterTask<T>& task, Function function) {
  for (Index first = 0; first < task.n_tiles * tile_size; first += Pack<T>::size)
    function(pack_at(task, first), first);
}

// Only AVX-512 has the registers to hold colours.
template <class T>
XSIMD_INLINE bool holds_points(const ClusterTask<T>& task) {
  return XSIMD_WITH_AVX512F && task.model.kind == Kind::center && task.features == 3;
}

template <class T>
struct Nearest {
  Pack<T> distance2;
  Pack<T> label;
};

template <class T>
XSIMD_INLINE Pack<T> noise2(const ClusterTask<T>& task) {
  return static_cast<T>(task.model.noise_distance * task.model.noise_distance);
}

// Finds the first of the nearest prototypes. With Keep, it leaves every distance in `distances2`.
template <class Prototype, bool Keep, class T>
XSIMD_INLINE Nearest<T> find_nearest(const ClusterTask<T>& task, const auto& x,
                                     Packs<T> distances2) {
  Nearest<T> nearest{Prototype::distance2(x, task.prototypes), T(0)};
  if constexpr (Keep) distances2.set(0, nearest.distance2);
  for (Index k = 1; k < task.count; ++k) {
    const Pack<T> distance2 = Prototype::distance2(x, task.prototypes + k * task.width);
    if constexpr (Keep) distances2.set(k, distance2);
    nearest.label = if_less(distance2, nearest.distance2, static_cast<T>(k), nearest.label);
    nearest.distance2 = min(distance2, nearest.distance2);
  }
  if (task.model.noise_distance < unbounded) {
    nearest.label = if_less(noise2(task), nearest.distance2, T(-1), nearest.label);
    nearest.distance2 = min(noise2(task), nearest.distance2);
  }
  return nearest;
}

// Eq. 2 and 7 as u = share / total, with share = (nearest / distance2)^(1 / (m - 1)). That ratio
// is at most 1, so no power overflows, and points at distance 0 are shared equally between ties.
template <class T>
struct Shares {
  Pack<T> total;
  Pack<T> scale;  // total^-m, so that u^m = share^m * scale
};

// Replaces each distance by its share, or by share^m if Raised.
template <bool Raised, class T>
XSIMD_INLINE Shares<T> to_shares(const ClusterTask<T>& task, Packs<T> values,
                                 const Pack<T>& nearest) {
  const auto ratio_of = [&](Index k) {
    return if_equal(values[k], nearest, T(1), nearest / values[k]);
  };
  const auto m = static_cast<T>(task.model.m);
  const bool has_noise = task.model.noise_distance < unbounded;
  if (has_noise) values.set(task.count, noise2(task));
  const Index count = task.count + (has_noise ? 1 : 0);
  Pack<T> total = T(0);
  if (!Raised && m == 2) {  // rounds with m = 2 use invert_distances
    for (Index k = 0; k < count; ++k) {
      const Pack<T> share = ratio_of(k);
      total = total + share;
      values.set(k, share);
    }
    return {total, T(1) / (total * total)};
  }
  const T exponent = 1 / (m - 1);
  for (Index k = 0; k < count; ++k) {
    const Pack<T> ratio = ratio_of(k);
    const Pack<T> share = power(ratio, exponent);
    total = total + share;
    values.set(k, Raised ? share * ratio : share);
  }
  return {total, power(total, -m)};
}

// For m = 2, a share is the inverse of the squared distance. That needs no nearest prototype, so
// the divisions overlap the distances. Leaves each share in `shares`, and returns their total.
template <class Prototype, class T>
XSIMD_INLINE Pack<T> invert_distances(const ClusterTask<T>& task, const auto& x, Packs<T> shares) {
  // No total of such shares overflows or is 0.
  constexpr T least = 4096 * std::numeric_limits<T>::min(), most = 1 / least;
  const auto share_of = [](const Pack<T>& distance2) {
    return T(1) / min(distance2 + least, most);
  };
  Pack<T> total = task.model.noise_distance < unbounded ? share_of(noise2(task)) : T(0);
  for (Index k = 0; k < task.count; ++k) {
    const Pack<T> share = share_of(Prototype::distance2(x, task.prototypes + k * task.width));
    shares.set(k, share);
    total = total + share;
  }
  return total;
}

template <class T>
XSIMD_INLINE Batch<T>* zeroed(T* scratch, Index count) {
  auto* batches = reinterpret_cast<Batch<T>*>(scratch);
  for (Index i = 0; i < count; ++i) batches[i] = T(0);
  return batches;
}

template <class Prototype, class T>
XSIMD_INLINE void add_cluster(const auto& x, const T* row, const Pack<T>& weight, Batch<T>* sums) {
  add_to(sums[0], weight);
  Prototype::add(x, row, weight, sums + 1);
}

// With many centres, it is quicker to add each point to its own than a vector to all.
template <class T>
XSIMD_INLINE void add_one_by_one(const ClusterTask<T>& task, PointPack<T> x, const T* labels,
                                 double* totals) {
  for (Index i = 0; i < Pack<T>::size; ++i) {
    if (labels[i] < 0) continue;
    const auto first = static_cast<Index>(labels[i]);
    const T weight = x.data[x.features * tile_size + i];
    const T* center = task.prototypes + first * task.width;
    double* sums = totals + first * (x.features + 1);
    sums[0] += weight;
    for (Index f = 0; f < x.features; ++f)
      sums[f + 1] += weight * (x.data[f * tile_size + i] - center[f]);
  }
}

template <class Prototype, class Points, class T>
void accumulate_with(const ClusterTask<T> task, Index n_sums, T* scratch, double* totals) {
  const Packs<T> shares{scratch};
  Batch<T>* sums = zeroed(scratch + (task.count + 1) * tile_size, task.count * n_sums);
  Batch<T> objective = T(0);
  const auto m = static_cast<T>(task.model.m);
  const auto add_clusters = [&](const Points& x, auto weight_of) {
    for (Index k = 0; k < task.count; ++k) {
      add_cluster<Prototype>(x, task.prototypes + k * task.width, weight_of(k), sums + k * n_sums);
    }
  };
  if (m == 1) {
    for_each_pack(task, [&](PointPack<T> x, Index) {
      const Points held(x);
      const Nearest<T> nearest = find_nearest<Prototype, false>(task, held, shares);
      const Pack<T> weight = x.weight();
      add_to(objective, weight, nearest.distance2);
      if (task.model.kind == Kind::center && task.count > 2 * Pack<T>::lanes) {
        nearest.label.store(scratch);
        return add_one_by_one(task, x, scratch, totals);
      }
      add_clusters(
          held, [&](Index k) { return if_equal(nearest.label, static_cast<T>(k), weight, T(0)); });
    });
  } else if (m == 2) {
    for_each_pack(task, [&](PointPack<T> x, Index) {
      const Points held(x);
      const Pack<T> scale = T(1) / invert_distances<Prototype>(task, held, shares);
      const Pack<T> weight = x.weight(), weighted_scale = weight * scale;
      add_to(objective, weighted_scale);
      add_clusters(held,
                   [&](Index k) { return (shares[k] * scale) * (shares[k] * weighted_scale); });
    });
  } else {
    for_each_pack(task, [&](PointPack<T> x, Index) {
      const Points held(x);
      const Pack<T> nearest = find_nearest<Prototype, true>(task, held, shares).distance2;
      const auto [total, scale] = to_shares<true>(task, shares, nearest);
      const Pack<T> weight = scale * x.weight();
      add_to(objective, weight * total, nearest);  // eq. 1 and 6, summed over the clusters
      add_clusters(held, [&](Index k) { return shares[k] * weight; });
    });
  }
  for (Index i = 0; i < task.count * n_sums; ++i) totals[i] += reduce_add(sums[i]);
  totals[task.count * n_sums] += reduce_add(objective);
}

template <class T>
void accumulate(const ClusterTask<T>& task, Index n_sums, T* scratch, double* sums) {
  if (holds_points(task)) {
    return accumulate_with<Center<T>, HeldPack<T, 3>>(task, 4, scratch, sums);
  }
  with_prototype<T>(task.model.kind, [&]<class Prototype>(Prototype) {
    accumulate_with<Prototype, PointPack<T>>(task, n_sums, scratch, sums);
  });
}

template <class T>
double assign(const ClusterTask<T>& task, T* scratch, T* labels, T* memberships) {
  const Packs<T> shares{scratch};
  const auto m = static_cast<T>(task.model.m);
  Batch<T> objective = T(0);
  for_each_pack(task, [&](PointPack<T> x, Index first) {
    const Nearest<T> nearest = with_prototype<T>(task.model.kind, [&]<class Prototype>(Prototype) {
      return find_nearest<Prototype, true>(task, x, shares);
    });
    const auto if_present = [&](const Pack<T>& value, T otherwise) {
      return if_equal(x[0], x[0], value, otherwise);
    };
    if_present(nearest.label, -1).store(labels + first);
    if (m == 1) {
      add_to(objective, x.weight(), if_present(nearest.distance2, 0));
      return;
    }
    const auto [total, scale] = to_shares<false>(task, shares, nearest.distance2);
    add_to(objective, x.weight(), if_present(scale * total * nearest.distance2, 0));
    if (memberships == nullptr) return;
    T* out = memberships + first / tile_size * task.count * tile_size + first % tile_size;
    for (Index k = 0; k < task.count; ++k) {
      if_present(shares[k] / total, 0).store(out + k * tile_size);
    }
  });
  return reduce_add(objective);
}

template <class T>
double shorten(const ClusterTask<T>& task, const T* before, T* after) {
  return with_prototype<T>(task.model.kind, [&]<class Prototype>(Prototype) {
    Batch<T> sum = T(0);
    for_each_pack(task, [&](PointPack<T> x, Index first) {
      const Pack<T> shortest =
          min(Prototype::distance2(x, task.prototypes), Pack<T>::load(before + first));
      shortest.store(after + first);
      add_to(sum, shortest, x.weight());
    });
    return reduce_add(sum);
  });
}

template <class Points, class T>
XSIMD_INLINE void sum_ball_with(const ClusterTask<T> task, T radius2, Batch<T>* sums) {
  for (Index first = 0; first < task.n_tiles * tile_size; first += Pack<T>::size) {
    const PointPack<T> x = pack_at(task, first);
    const Points held(x);
    const Pack<T> weight = if_less(radius2, distance2_to(held, task.prototypes), T(0), x.weight());
    add_cluster<Center<T>>(held, task.prototypes, weight, sums);
  }
}

template <class T>
void sum_ball(const ClusterTask<T>& task, T radius2, T* scratch, double* totals) {
  Batch<T>* sums = zeroed(scratch, task.features + 1);
  if (holds_points(task)) {
    Batch<T> held[4] = {T(0), T(0), T(0), T(0)};
    sum_ball_with<HeldPack<T, 3>>(task, radius2, held);
    for (Index i = 0; i < 4; ++i) sums[i] = held[i];
  } else {
    sum_ball_with<PointPack<T>>(task, radius2, sums);
  }
  for (Index i = 0; i <= task.features; ++i) totals[i] += reduce_add(sums[i]);
}

}  // namespace fuzzyseg::simd::FUZZYSEG_TIER

#include "cluster/shell_starts.hpp"

#include <algorithm>
#include <cmath>
#include <limits>
#include <numeric>

#include "cluster/grow.hpp"
#include "cluster/seeding.hpp"
#include "cluster/shells.hpp"
#include "linalg.hpp"

namespace fuzzyseg {
namespace {

// Each point's weight in each cluster, as (clusters, points).
template <class T>
std::vector<double> cluster_weights(const PointSet<T>& points, const Prototypes& prototypes) {
  const Index count = prototypes.count();
  const KernelPrototypes<T> rows(prototypes);
  const Buffer<T> scratch((count + 1) * tile_size), labels(tile_size),
      memberships(count * tile_size);
  const double m = prototypes.model.m;
  std::vector<double> weights(count * points.count());
  for (Index point = 0; point < points.count(); ++point) {
    const Index lane = point % tile_size;
    if (lane == 0) {
      cluster_kernels<T>().assign(rows.task(points.tile(point / tile_size), 1), scratch.data(),
                                  labels.data(), memberships.data());
    }
    for (Index k = 0; k < count; ++k) {
      const double share =
          m == 1 ? labels[lane] == static_cast<T>(k) : memberships[k * tile_size + lane];
      weights[k * points.count() + point] =
          points.weight(point) * (m == 2 ? share * share : std::pow(share, m));
    }
  }
  return weights;
}

struct Moments {
  std::vector<double> mean;
  Matrix covariance;
  double mean_distance = 0;
};

template <class T>
Moments moments_of(const PointSet<T>& points, const double* weights) {
  const Index features = points.features();
  const double total = std::accumulate(weights, weights + points.count(), 1e-300);
  Moments moments{std::vector<double>(features), Matrix(features)};
  for (Index point = 0; point < points.count(); ++point) {
    for (Index f = 0; f < features; ++f) moments.mean[f] += weights[point] * points.at(point, f);
  }
  for (double& value : moments.mean) value /= total;
  for (Index point = 0; point < points.count(); ++point) {
    const double share = weights[point] / total;
    moments.mean_distance += share * std::sqrt(points.distance2(point, moments.mean.data()));
    for (Index f = 0; f < features; ++f) {
      const double offset = share * (points.at(point, f) - moments.mean[f]);
      for (Index g = 0; g < features; ++g) {
        moments.covariance(f, g) += offset * (points.at(point, g) - moments.mean[g]);
      }
    }
  }
  return moments;
}

// The shell whose outline has about these moments.
Spheroid shell_of(Kind kind, const Moments& moments, double min_size) {
  const std::vector<Eigenpair> axes = eigenpairs(moments.covariance);
  const auto semi_axis = [&](const Eigenpair& pair) {
    if (is_ring(kind)) return moments.mean_distance;
    return std::sqrt(static_cast<double>(axes.size()) * std::max(pair.value, 0.0));
  };
  const double major = std::max(semi_axis(axes.back()), min_size);
  return {moments.mean, axes.back().vector, major, std::max(semi_axis(axes.front()), major / 100)};
}

// A shell around each of the clusters.
template <class T>
Prototypes shells_around(const PointSet<T>& points, const Extent& extent, Model model,
                         const Prototypes& clusters) {
  const std::vector<double> weights = cluster_weights(points, clusters);
  Prototypes shells{model, points.features(), {}};
  for (Index k = 0; k < clusters.count(); ++k) {
    const Moments moments = moments_of(points, weights.data() + k * points.count());
    const std::vector<double> row =
        shell_of(model.kind, moments, 1e-4 * extent.spread + 1e-6).row(model.kind);
    shells.values.insert(shells.values.end(), row.begin(), row.end());
  }
  return shells;
}

// Rings around the mean, at even quantiles of the distance from it.
template <class T>
Prototypes concentric_rings(const PointSet<T>& points, const Extent& extent, Model model,
                            Index count) {
  std::vector<double> distances2(points.count());
  for (Index i = 0; i < points.count(); ++i)
    distances2[i] = points.distance2(i, extent.mean.row(0));
  std::ranges::sort(distances2);
  Prototypes rings{model, points.features(), {}};
  for (Index k = 0; k < count; ++k) {
    rings.values.insert(rings.values.end(), extent.mean.values.begin(), extent.mean.values.end());
    rings.values.push_back(std::sqrt(distances2[(2 * k + 1) * points.count() / (2 * count)]));
  }
  return rings;
}

// The sphere through a point and as many others as there are features. Each of those is the
// nearest of `draws` random points, and so is likely to lie on the same shape.
template <class T>
std::vector<double> sphere_near(const PointSet<T>& points, Index point, Index draws,
                                double max_radius, Random& random) {
  std::vector<double> positions = points.position(point);
  for (Index chosen = 0; chosen < points.features(); ++chosen) {
    Index other = point;
    double nearest2 = unbounded;
    for (Index draw = 0; draw < draws; ++draw) {
      const Index candidate = random.below(points.count());
      const double apart2 = points.distance2(candidate, positions.data());
      if (apart2 > 0 && apart2 < nearest2) other = candidate, nearest2 = apart2;
    }
    for (Index f = 0; f < points.features(); ++f) positions.push_back(points.at(other, f));
  }
  std::vector<double> row = sphere_through(positions, points.features());
  if (!row.empty() && row.back() < max_radius) return row;
  positions.resize(points.features() + 1);
  positions.back() = 1e-6;
  return positions;
}

}  // namespace

template <class T>
Prototypes completed(const PointSet<T>& points, const Extent& extent, const Prototypes& shells,
                     Index count, Random& random, const Context& context) {
  // The noise level is unknown, so each start assumes another.
  const double band = extent.spread * 0.3 * std::pow(0.05, random.uniform());
  const double largest = std::min(20 * extent.spread, 1.5 * shells.model.max_size);
  const auto propose = [&](Index point) {
    const std::vector<double> row =
        sphere_near(points, point, 1 + random.below(2 * count), largest, random);
    return Spheroid::of(Kind::geometric_ring, row).row(shells.model.kind);
  };
  return seed_greedily(points, {shells, count, 24, band * band, propose}, random, context);
}

template <class T>
Prototypes start_shells(const PointSet<T>& points, const Extent& extent, Model model,
                        const Prototypes& centers, Index index, Random& random,
                        const Context& context) {
  const Index count = centers.count();
  if (index == 0) return shells_around(points, extent, model, centers);
  const bool wants_rings = is_ring(model.kind);
  Model ring_model = model;
  ring_model.kind = wants_rings ? model.kind : Kind::geometric_ring;
  Prototypes rings = index == 1 ? concentric_rings(points, extent, ring_model, count)
                                : completed(points, extent, {ring_model, points.features(), {}},
                                            count, random, context);
  if (rings.count() < count) return shells_around(points, extent, model, centers);
  if (wants_rings) return rings;
  // Circles suit long ellipses badly, so some starts come from other centres instead.
  const Prototypes clusters =
      index % 3 == 2 ? seed_centers(points, {Kind::center, model.m}, count, random, context)
                     : std::move(rings);
  return shells_around(points, extent, model,
                       run_rounds(points, clusters, {10, 1e-2}, extent.spread, context).prototypes);
}

#define FUZZYSEG_INSTANTIATE(T)                                                                 \
  template Prototypes completed(const PointSet<T>&, const Extent&, const Prototypes&, Index,    \
                                Random&, const Context&);                                       \
  template Prototypes start_shells(const PointSet<T>&, const Extent&, Model, const Prototypes&, \
                                   Index, Random&, const Context&);
FUZZYSEG_INSTANTIATE(float)
FUZZYSEG_INSTANTIATE(double)

}  // namespace fuzzyseg

#include "cluster/grow.hpp"

#include <algorithm>
#include <array>
#include <bit>
#include <cmath>
#include <numbers>
#include <numeric>

#include "cluster/rounds.hpp"
#include "cluster/shells.hpp"
#include "linalg.hpp"

namespace fuzzyseg {
namespace {

constexpr double growth = 1.7;  // of the neighbourhood's radius, at each step

template <class T>
struct Neighborhood {
  std::vector<Index> members;
  PointSet<T> points;
};

template <class T>
Neighborhood<T> neighborhood(const Ground<T>& ground, const std::vector<double>& center,
                             double radius) {
  std::vector<Index> members = ground.cells.within(center, radius);
  std::erase_if(members, [&](Index point) { return ground.explained[point] != 0; });
  PointSet<T> points = ground.cells.points().subset(members);
  return {std::move(members), std::move(points)};
}

struct Band {
  double width = 0;
  double evidence = 0;
};

// Distances are counted in steps of a factor of root 2: the exponents of their squares.
constexpr Index n_steps = 256;
constexpr Index last_step = 139;  // 64 units, beyond which a frame has no points

Index step_of(double square) {
  return std::bit_cast<std::uint32_t>(static_cast<float>(square)) >> 23 & (n_steps - 1);
}
double distance_at(Index step) {
  constexpr Index half_bias = 63;
  return std::ldexp(step % 2 == 0 ? std::numbers::sqrt2 / 2 : 1,
                    static_cast<int>(step / 2 - half_bias));
}

// The points under each step, inside the shell and outside it.
using Counts = std::array<std::array<int, n_steps + 1>, 2>;

double log_likelihood_ratio(double in_band, double in_flank, double band_area, double flank_area) {
  const double expected = band_area / (band_area + flank_area),
               seen = in_band / (in_band + in_flank);
  if (seen <= expected) return 0;
  return in_band * std::log(seen / expected) +
         (in_flank > 0 ? in_flank * std::log((1 - seen) / (1 - expected)) : 0);
}

// How surely a band is denser than both of its flanks, as the edge of a cloud is not. They reach
// three times as far, or up to step `last`. A fit can put as many points in the band as it has
// parameters, so those do not count.
double evidence_at(const Counts& under, Index step, Index last, double radius, Index parameters) {
  const auto in_band = static_cast<double>(under[0][step] + under[1][step] - parameters);
  const double width = distance_at(step);
  std::array<double, 2> sides{};
  for (const Index side : {0, 1}) {
    for (const Index outer : {step + 3, std::min(step + 6, last)}) {
      const double reach = distance_at(outer), bend = (width + reach) / (2 * radius);
      const double area = (reach - width) * (side == 0 ? std::max(1 - bend, 0.1) : 1 + bend);
      const double in_flank = under[side][outer] - under[side][step];
      sides[side] = std::max(sides[side], log_likelihood_ratio(in_band, in_flank, 2 * width, area));
    }
  }
  return std::ranges::min(sides);
}

template <class T>
bool encloses(const Spheroid& shape, const PointSet<T>& points, Index point) {
  double length2 = 0, along = 0;
  for (Index f = 0; f < points.features(); ++f) {
    const double offset = points.at(point, f) - shape.center[f];
    length2 += offset * offset, along += offset * shape.axis[f];
  }
  const double major2 = shape.major * shape.major, minor2 = shape.minor * shape.minor;
  return major2 * (length2 - minor2) < (major2 - minor2) * along * along;
}

template <class T>
Counts count_by_step(const PointSet<T>& points, const T* distances2, const Spheroid& shape) {
  Counts counts{};
  for (Index i = 0; i < points.count(); ++i) {
    ++counts[encloses(shape, points, i) ? 0 : 1][step_of(distances2[i]) + 1];
  }
  for (auto& side : counts)
    std::partial_sum(side.begin(), side.begin() + last_step + 1, side.begin());
  return counts;
}

// The best of a few spheres through the seed and random neighbours.
template <class T>
std::vector<double> first_sphere(const Ground<T>& ground, const PointSet<T>& near,
                                 const std::vector<double>& seed, double reach, Random& random) {
  const Index features = near.features();
  const double largest = 20 * ground.spread;
  std::vector<double> best, positions;
  double lowest = std::numeric_limits<double>::max();
  for (int trial = 0; trial < 8; ++trial) {
    positions = seed;
    for (Index i = 0; i < features; ++i) {
      const Index other = random.below(near.count());
      for (Index f = 0; f < features; ++f) positions.push_back(near.at(other, f));
    }
    std::vector<double> row = sphere_through(positions, features);
    if (row.empty()) continue;
    const double radius = std::min(row.back(), largest);
    for (Index f = 0; f < features; ++f)
      row[f] = seed[f] + (row[f] - seed[f]) * radius / row.back();
    row.back() = radius;
    double cost = 0;
    for (Index i = 0; i < near.count(); i += near.count() / 24 + 1) {
      cost += std::min(std::abs(std::sqrt(near.distance2(i, row.data())) - radius), 0.15 * reach);
    }
    if (cost < lowest) lowest = cost, best = std::move(row);
  }
  return best;
}

template <class T>
class Grower {
 public:
  Grower(const Ground<T>& ground, Prototypes start) : ground_(ground), shell_(std::move(start)) {}

  [[nodiscard]] Spheroid shape() const { return Spheroid::of(shell_.model.kind, shell_.values); }
  [[nodiscard]] const Band& band() const { return band_; }

  // Fits the points within `slack` of the band, and measures the band again.
  void refit(const PointSet<T>& near, double slack, double reach, double leeway = 1) {
    const int rounds = shell_.model.kind == Kind::geometric_ring ? 3 : 10;
    shell_.model.noise_distance = band_.width + slack;
    shell_ = run_rounds(near, shell_, {rounds, 0.05 * shell_.model.noise_distance / ground_.spread},
                        ground_.spread, {1})
                 .prototypes;
    distances2_ = nearest_distances2(near, shell_);
    const Spheroid spheroid = shape();
    const Counts under = count_by_step(near, distances2_.data(), spheroid);
    const Index last =
        step_of(std::pow(std::min({1.2 * spheroid.minor, 0.9 * reach, 0.8 * ground_.spread}), 2));
    const Index widest = std::min(last - 3, step_of(std::pow(leeway * ground_.widest_band, 2)));
    band_ = {};
    for (Index step = widest; step >= step_of(std::pow(1e-3 * ground_.spacing, 2)); --step) {
      // No point can add more than 1.6 to the evidence.
      if (1.6 * static_cast<double>(under[0][step] + under[1][step] - shell_.width()) <=
          band_.evidence)
        break;
      const double evidence = evidence_at(under, step, last, spheroid.minor, shell_.width());
      if (evidence > 0 && evidence >= band_.evidence) band_ = {distance_at(step), evidence};
    }
  }

  [[nodiscard]] GrownShell result(const Neighborhood<T>& near) const {
    GrownShell grown{shell_.values, band_.width, band_.evidence, 0, {}};
    const Spheroid spheroid = shape();
    std::vector<double> positions;
    for (Index i = 0; i < near.points.count(); ++i) {
      if (distances2_[i] < band_.width * band_.width) {
        grown.members.push_back(near.members[i]);
        for (Index f = 0; f < near.points.features(); ++f)
          positions.push_back(near.points.at(i, f));
      }
    }
    grown.coverage = coverage(spheroid, positions);
    return grown;
  }

 private:
  const Ground<T>& ground_;
  Prototypes shell_;
  Band band_;
  Buffer<T> distances2_;
};

}  // namespace

std::vector<double> sphere_through(std::span<const double> positions, Index features) {
  // With z an offset from the first point, 2 z . centre = |z|^2.
  Matrix normal(features);
  std::vector<double> row(features);
  for (Index point = 1; point <= features; ++point) {
    const auto offset = [&](Index f) { return positions[point * features + f] - positions[f]; };
    double length2 = 0;
    for (Index f = 0; f < features; ++f) length2 += offset(f) * offset(f);
    for (Index f = 0; f < features; ++f) {
      row[f] += offset(f) * length2 / 2;
      for (Index g = 0; g <= f; ++g) normal(f, g) += offset(f) * offset(g);
    }
  }
  if (!solve_positive(normal, row)) return {};
  const double radius = std::sqrt(std::inner_product(row.begin(), row.end(), row.begin(), 0.0));
  for (Index f = 0; f < features; ++f) row[f] += positions[f];
  row.push_back(radius);
  return radius > 0 ? row : std::vector<double>();
}

template <class T>
std::optional<GrownShell> grow_shell(const Ground<T>& ground, Index seed, Random& random) {
  const PointSet<T>& all = ground.cells.points();
  const std::vector<double> origin = all.position(seed);
  double reach = ground.spacing * std::pow(ground.widest_view / ground.spacing, random.uniform());
  Neighborhood<T> near = neighborhood(ground, origin, reach);
  for (int step = 0; step < 3 && near.points.count() < 4 * all.features(); ++step) {
    near = neighborhood(ground, origin, reach *= growth);
  }
  const std::vector<double> sphere = first_sphere(ground, near.points, origin, reach, random);
  if (sphere.empty()) return {};
  Grower<T> grower(ground, {ground.model, all.features(),
                            Spheroid::of(Kind::geometric_ring, sphere).row(ground.model.kind)});
  grower.refit(near.points, 0.15 * reach, reach);
  for (int stalls = 0; stalls < 2 && reach < 1.6 * grower.shape().major;) {
    const Band before = grower.band();
    near = neighborhood(ground, origin, reach *= growth);
    grower.refit(near.points, std::max(0.04 * reach, 0.15 * ground.spacing), reach);
    if (grower.band().evidence < std::max(0.5, 0.6 * before.evidence)) return {};
    stalls += grower.band().evidence < 1.1 * before.evidence ? 1 : 0;
  }
  const double needed = static_cast<double>(std::ssize(grower.shape().row(ground.model.kind))) *
                        std::log(static_cast<double>(all.count()));
  if (grower.band().evidence < needed / 3) return {};
  const Spheroid shape = grower.shape();
  near = neighborhood(ground, shape.center,
                      shape.major + std::min(shape.minor, 12 * grower.band().width));
  // A dense shell's scatter may be wider than the search allowed.
  for (const double slack : {1.0, 0.2})
    grower.refit(near.points, slack * grower.band().width, reach, 4);
  if (grower.band().evidence < needed) return {};
  GrownShell grown = grower.result(near);
  // Among very many points, even a slight unevenness is significant.
  const bool faint = grown.evidence < 0.02 * static_cast<double>(grown.members.size());
  if (faint) return {};
  return grown;
}

template std::optional<GrownShell> grow_shell(const Ground<float>&, Index, Random&);
template std::optional<GrownShell> grow_shell(const Ground<double>&, Index, Random&);

}  // namespace fuzzyseg

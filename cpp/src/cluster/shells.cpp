#include "cluster/shells.hpp"

#include <algorithm>
#include <cmath>
#include <numbers>
#include <numeric>

namespace fuzzyseg {
namespace {

double norm(const std::vector<double>& vector) {
  return std::sqrt(std::inner_product(vector.begin(), vector.end(), vector.begin(), 0.0));
}

// A gap counts as open if it is far wider than is usual. Random angles make none so wide.
double covered_turn(std::vector<double> angles) {
  constexpr double turn = 2 * std::numbers::pi;
  std::ranges::sort(angles);
  std::vector<double> gaps(angles.size());
  std::adjacent_difference(angles.begin(), angles.end(), gaps.begin());
  gaps[0] = turn + angles.front() - angles.back();
  std::ranges::sort(gaps);
  const double widest = std::clamp(6 * gaps[3 * (gaps.size() - 1) / 4], turn / 72, turn / 4);
  return std::accumulate(gaps.begin(), std::ranges::upper_bound(gaps, widest), 0.0) / turn;
}

}  // namespace

Spheroid Spheroid::of(Kind kind, std::span<const double> row) {
  if (kind == Kind::geometric_ellipse) {
    const double mean = (row[2] + row[4]) / 2;
    const double half_gap = std::hypot((row[2] - row[4]) / 2, row[3]);
    const double angle = std::atan2(2 * row[3], row[2] - row[4]) / 2;
    return {{row[0], row[1]}, {std::cos(angle), std::sin(angle)}, mean + half_gap, mean - half_gap};
  }
  const Index features = is_ring(kind) ? std::ssize(row) - 1 : std::ssize(row) / 2;
  Spheroid shell{
      {row.begin(), row.begin() + features}, std::vector<double>(features), row.back(), row.back()};
  for (Index f = 0; f < features && !is_ring(kind); ++f) {
    shell.axis[f] = (row[features + f] - row[f]) / 2;
    shell.center[f] += shell.axis[f];
  }
  const double focus = norm(shell.axis);
  for (double& part : shell.axis) part = focus > 0 ? part / focus : 0;
  if (focus == 0) shell.axis[0] = 1;
  if (!is_ring(kind)) {
    shell.major = std::max(row.back() / 2, focus);
    shell.minor = std::sqrt(shell.major * shell.major - focus * focus);
  }
  return shell;
}

std::vector<double> Spheroid::row(Kind kind) const {
  std::vector<double> values = center;
  if (is_ring(kind)) {
    values.push_back((major + minor) / 2);
  } else if (kind == Kind::geometric_ellipse) {
    const double excess = major - minor;
    values.insert(values.end(), {minor + excess * axis[0] * axis[0], excess * axis[0] * axis[1],
                                 minor + excess * axis[1] * axis[1]});
  } else {
    // Foci that start together never part.
    const double focus = std::max(std::sqrt(major * major - minor * minor), major / 10);
    for (Index f = 0; f < std::ssize(axis); ++f) {
      values.push_back(center[f] + focus * axis[f]);
      values[f] -= focus * axis[f];
    }
    values.push_back(2 * major);
  }
  return values;
}

double coverage(const Spheroid& shell, std::span<const double> positions) {
  const Index features = std::ssize(shell.center);
  const Index count = std::ssize(positions) / features;
  if (count == 0) return 0;
  std::vector<double> angles, offset(features), mean_direction(features);
  const Index step = features == 2 ? count / 500'000 + 1 : 1;  // more angles only slow the sorts
  for (Index point = 0; point < count; point += step) {
    for (Index f = 0; f < features; ++f)
      offset[f] = positions[point * features + f] - shell.center[f];
    if (features == 2) {
      const double along = offset[0] * shell.axis[0] + offset[1] * shell.axis[1];
      const double across = offset[1] * shell.axis[0] - offset[0] * shell.axis[1];
      angles.push_back(std::atan2(across * shell.major, along * shell.minor));
      continue;
    }
    const double scale = std::max(norm(offset), 1e-300) * static_cast<double>(count);
    for (Index f = 0; f < features; ++f) mean_direction[f] += offset[f] / scale;
  }
  // The second is exact for a cap of a sphere.
  return features == 2 ? covered_turn(std::move(angles)) : 1 - norm(mean_direction);
}

}  // namespace fuzzyseg

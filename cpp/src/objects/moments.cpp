#include "objects/moments.hpp"

#include <algorithm>
#include <cmath>

namespace fuzzyseg {

Position Moments::mean() const {
  return {static_cast<float>(sums[0] / count), static_cast<float>(sums[1] / count),
          static_cast<float>(sums[2] / count)};
}

std::vector<Eigenpair> Moments::axes(Index dimensions, const Spacing& spacing) const {
  const Index first = 3 - dimensions;
  Matrix covariance(dimensions);
  for (Index i = first; i < 3; ++i) {
    for (Index j = first; j < 3; ++j) {
      const double own = i == j ? spacing[i] * spacing[i] / 12 : 0;
      covariance(i - first, j - first) =
          (products[i == j ? i : 2 + i + j] - sums[i] * sums[j] / count) / count + own;
    }
  }
  std::vector<Eigenpair> pairs = eigenpairs(covariance);
  for (Eigenpair& pair : pairs) {
    pair.value = std::max(pair.value, 1.0 / 12);
    pair.vector.insert(pair.vector.begin(), first, 0);
  }
  return pairs;
}

Quadric gaussian_cost(const Moments& moments, Index dimensions, const Spacing& spacing) {
  Quadric cost{moments.mean(), {}, static_cast<float>(-2 * std::log(moments.count))};
  for (const auto& [variance, axis] : moments.axes(dimensions, spacing)) {
    const double z = axis[0], y = axis[1], x = axis[2];
    const std::array terms{0.0, 0.0, y * y, x * x, 2 * y * x, 0.0, z * z, 2 * z * y, 2 * z * x};
    for (Index i = 0; i < 9; ++i) cost.coefficients[i] += static_cast<float>(terms[i] / variance);
    cost.constant += static_cast<float>(std::log(variance));
  }
  return cost;
}

OutlineFit fit_outline(std::span<const Position> outline, const Position& origin,
                       Index dimensions) {
  const Index unknowns = dimensions == 2 ? 5 : 9;
  OutlineFit fit{{origin}, 0};
  Matrix normal(unknowns);
  std::vector<double> sums(unknowns);
  double count = 0;
  for (std::size_t point = 0; point < outline.size(); point += outline.size() / 200 + 1, ++count) {
    const std::array<float, 9> terms = fit.level.terms(outline[point]);
    for (Index i = 0; i < unknowns; ++i) {
      sums[i] += terms[i];
      for (Index j = 0; j <= i; ++j) normal(i, j) += static_cast<double>(terms[i]) * terms[j];
    }
  }
  for (Index i = 0; i < unknowns; ++i) normal(i, i) = normal(i, i) * (1 + 1e-6) + 1e-6;
  std::vector<double> solution = sums;
  if (count == 0 || !solve_positive(normal, solution)) return fit;
  double explained = 0;
  for (Index i = 0; i < unknowns; ++i) {
    fit.level.coefficients[i] = static_cast<float>(solution[i]);
    explained += solution[i] * sums[i];
  }
  fit.misfit = std::sqrt(std::max(1 - explained / count, 0.0));
  return fit;
}

}  // namespace fuzzyseg

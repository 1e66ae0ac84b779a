// Ellipses from areas and from outlines, in two or three dimensions.
#pragma once

#include <array>
#include <span>
#include <vector>

#include "fuzzyseg/views.hpp"
#include "linalg.hpp"

namespace fuzzyseg {

// Along depth, height and width. A picture uses the last two.
using Position = std::array<float, 3>;

struct Moments {
  double count = 0;
  std::array<double, 3> sums{};
  std::array<double, 6> products{};  // zz, yy, xx, zy, zx, yx

  void add(const Position& at) {
    const auto [z, y, x] = at;
    count += 1;
    sums = {sums[0] + z, sums[1] + y, sums[2] + x};
    const std::array terms{z * z, y * y, x * x, z * y, z * x, y * x};
    for (Index i = 0; i < 6; ++i) products[i] += terms[i];
  }

  // Points along the last axis, `step` apart.
  void add_row(const Position& first, Index length, double step) {
    const auto n = static_cast<double>(length);
    const double z = first[0], y = first[1], x = first[2] + step * (n - 1) / 2;
    count += n;
    sums = {sums[0] + n * z, sums[1] + n * y, sums[2] + n * x};
    const std::array terms{z * z, y * y, x * x + step * step * (n * n - 1) / 12,
                           z * y, z * x, y * x};
    for (Index i = 0; i < 6; ++i) products[i] += n * terms[i];
  }

  [[nodiscard]] Position mean() const;
  // Lowest first. Each point counts as a pixel of this spacing, so none is 0.
  [[nodiscard]] std::vector<Eigenpair> axes(Index dimensions, const Spacing& spacing) const;
};

// A quadratic function of position.
struct Quadric {
  Position origin{};
  std::array<float, 9> coefficients{};  // of y, x, yy, xx, yx, z, zz, zy, zx
  float constant = 0;

  [[nodiscard]] std::array<float, 9> terms(const Position& at) const {
    const float z = at[0] - origin[0], y = at[1] - origin[1], x = at[2] - origin[2];
    return {y, x, y * y, x * x, y * x, z, z * z, z * y, z * x};
  }
  float operator()(const Position& at) const {
    const std::array<float, 9> values = terms(at);
    float sum = constant;
    for (Index i = 0; i < 9; ++i) sum += coefficients[i] * values[i];
    return sum;
  }
};

// Twice the negative log of the Gaussian with these moments, weighted by their count.
Quadric gaussian_cost(const Moments& moments, Index dimensions, const Spacing& spacing);

struct OutlineFit {
  Quadric level;  // 0 at the origin, and about 1 on the outline
  double misfit;  // the root-mean-square departure from 1
};

OutlineFit fit_outline(std::span<const Position> outline, const Position& origin, Index dimensions);

}  // namespace fuzzyseg

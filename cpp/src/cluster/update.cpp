#include "cluster/update.hpp"

#include <algorithm>
#include <cmath>
#include <utility>

#include "cluster/shells.hpp"
#include "linalg.hpp"

namespace fuzzyseg {
namespace {

// The sums are laid out in simd/prototypes.hpp. Here `means` are sums over the total weight.

// Eq. 3 and 4 for one position, eq. 8 to 10 for two. The positions use the new length.
void paper_step(double* row, Index n_coordinates, const double* means) {
  const double growth = means[0];
  row[n_coordinates] += growth;
  for (Index i = 0; i < n_coordinates; ++i) row[i] += means[1 + 2 * i] - growth * means[2 + 2 * i];
}

// Returns whether the shell had to change.
bool hold_within(Kind kind, std::span<double> row, const StepLimits& limits) {
  Spheroid shell = Spheroid::of(kind, row);
  if (shell.minor >= limits.min_size && shell.major <= limits.max_size) return false;
  shell.major = std::clamp(shell.major, limits.min_size, limits.max_size);
  shell.minor = std::clamp(shell.minor, limits.min_size, limits.max_size);
  std::ranges::copy(shell.row(kind), row.begin());
  return true;
}

void geometric_step(Kind kind, Index features, std::span<double> row, const double* means,
                    const StepLimits& limits) {
  const Index parameters = std::ssize(row);
  Matrix normal(parameters);
  std::vector<double> descent(parameters);
  for (Index i = 0; i < parameters; ++i) {
    for (Index j = 0; j <= i; ++j) normal(i, j) = *means++;
    normal(i, i) += limits.damping;  // every parameter is a length, so one scale suits all
    descent[i] = -*means++;
  }
  std::vector<double> moved = descent;
  if (!solve_positive(normal, moved)) return;
  for (Index i = 0; i < parameters; ++i) moved[i] += row[i];
  if (hold_within(kind, moved, limits)) {
    // The centre's step was for another size, so it is solved again for this one.
    Matrix of_center(features);
    descent.resize(features);
    for (Index i = 0; i < features; ++i) {
      for (Index j = 0; j <= i; ++j) of_center(i, j) = normal(i, j);
      for (Index j = features; j < parameters; ++j)
        descent[i] -= normal(j, i) * (moved[j] - row[j]);
    }
    if (!solve_positive(of_center, descent)) return;
    for (Index i = 0; i < features; ++i) moved[i] = row[i] + descent[i];
  }
  std::ranges::copy(moved, row.begin());
}

// A flat cluster's covariance is singular, so each gets a little of a ball's.
void adaptive_step(double* row, Index features, const double* means, double min_size) {
  Matrix factor(features);
  std::vector<double> shift(features);
  double trace = 0;
  for (Index f = 0; f < features; ++f) {
    shift[f] = means[f + 1];
    for (Index g = 0; g <= f; ++g) factor(f, g) = means[g] - shift[f] * shift[g];
    trace += factor(f, f);
    row[f] += shift[f];
    means += f + 2;
  }
  for (Index f = 0; f < features; ++f) factor(f, f) += 1e-6 * trace + min_size * min_size;
  if (!factorize(factor)) return;
  double log_size = 0;
  for (Index f = 0; f < features; ++f)
    log_size += std::log(factor(f, f)) / static_cast<double>(features);
  const auto inverse = [&](Index f, Index g) -> double& {
    return row[features + f * (f + 1) / 2 + g];
  };
  for (Index f = 0; f < features; ++f) {
    for (Index g = 0; g <= f; ++g) {
      double rest = g == f ? std::exp(log_size) : 0;
      for (Index k = g; k < f; ++k) rest -= factor(f, k) * inverse(k, g);
      inverse(f, g) = rest / factor(f, f);
    }
  }
}

}  // namespace

Index sums_per_cluster(const Prototypes& prototypes) {
  const Index width = prototypes.width();
  if (!is_shell(prototypes.model.kind)) return 1 + width;
  if (is_geometric(prototypes.model.kind)) return 1 + width * (width + 3) / 2;
  return 2 + 2 * prototypes.positions() * prototypes.features;
}

Prototypes within_limits(Prototypes prototypes, const StepLimits& limits) {
  for (Index k = 0; k < prototypes.count() && is_geometric(prototypes.model.kind); ++k) {
    hold_within(prototypes.model.kind, {prototypes.row(k), prototypes.row(k + 1)}, limits);
  }
  return prototypes;
}

Prototypes step(Prototypes prototypes, std::span<const double> sums, const StepLimits& limits) {
  const Kind kind = prototypes.model.kind;
  const Index n_sums = sums_per_cluster(prototypes);
  std::vector<double> means(n_sums - 1);
  for (Index k = 0; k < prototypes.count(); ++k) {
    const double weight = sums[k * n_sums];
    for (Index i = 1; i < n_sums; ++i) means[i - 1] = sums[k * n_sums + i] / weight;
    if (!std::ranges::all_of(means, [](double mean) { return std::isfinite(mean); })) continue;
    double* row = prototypes.row(k);
    if (kind == Kind::center) {
      for (Index f = 0; f < prototypes.features; ++f) row[f] += means[f];
    } else if (kind == Kind::adaptive_center) {
      adaptive_step(row, prototypes.features, means.data(), limits.min_size);
    } else if (is_geometric(kind)) {
      geometric_step(kind, prototypes.features, {row, row + prototypes.width()}, means.data(),
                     limits);
    } else {
      paper_step(row, prototypes.positions() * prototypes.features, means.data());
      const Model& bounds = prototypes.model;  // the paper's updates get no others
      hold_within(kind, {row, row + prototypes.width()}, {0, bounds.min_size, bounds.max_size});
    }
  }
  return prototypes;
}

}  // namespace fuzzyseg

#include "cluster/update.hpp"

#include <algorithm>
#include <cmath>
#include <utility>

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

// The smallest and the largest semi-axis.
std::pair<double, double> sizes(Kind kind, std::span<const double> row) {
  if (kind == Kind::geometric_ring) return {row.back(), row.back()};
  const double mean = (row[2] + row[4]) / 2;
  const double half_gap = std::hypot((row[2] - row[4]) / 2, row[3]);
  return {mean - half_gap, mean + half_gap};
}

void geometric_step(Kind kind, std::span<double> row, const double* means,
                    const StepLimits& limits) {
  const Index parameters = std::ssize(row);
  Matrix normal(parameters);
  std::vector<double> change(parameters);
  for (Index i = 0; i < parameters; ++i) {
    for (Index j = 0; j <= i; ++j) normal(i, j) = *means++;
    normal(i, i) += limits.damping;  // every parameter is a length, so one scale suits all
    change[i] = -*means++;
  }
  if (!solve_positive(normal, change)) return;

  const auto [smallest, largest] = sizes(kind, row);
  std::vector<double> moved(parameters);
  for (int halvings = 0; halvings < 30; ++halvings) {
    for (Index i = 0; i < parameters; ++i) moved[i] = row[i] + std::ldexp(change[i], -halvings);
    const auto [new_smallest, new_largest] = sizes(kind, moved);
    if (new_smallest >= std::min(smallest, limits.min_size) &&
        new_largest <= std::max(largest, limits.max_size)) {
      std::ranges::copy(moved, row.begin());
      return;
    }
  }
}

}  // namespace

Index sums_per_cluster(const Prototypes& prototypes) {
  const Index width = prototypes.width();
  if (prototypes.model.kind == Kind::center) return 1 + width;
  if (is_geometric(prototypes.model.kind)) return 1 + width * (width + 3) / 2;
  return 2 + 2 * prototypes.positions() * prototypes.features;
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
    } else if (is_geometric(kind)) {
      geometric_step(kind, {row, row + prototypes.width()}, means.data(), limits);
    } else {
      paper_step(row, prototypes.positions() * prototypes.features, means.data());
    }
  }
  return prototypes;
}

}  // namespace fuzzyseg

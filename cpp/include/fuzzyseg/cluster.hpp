// FCM, K-means, FKR and FKE: one alternating optimisation over different prototypes.
// T is float or double. Bad arguments throw std::invalid_argument.
#pragma once

#include <cstdint>
#include <span>
#include <vector>

#include "fuzzyseg/context.hpp"
#include "fuzzyseg/model.hpp"
#include "fuzzyseg/views.hpp"

namespace fuzzyseg {

constexpr bool is_shell(Kind kind) { return kind != Kind::center && kind != Kind::adaptive_center; }

// One row a cluster, laid out as Kind describes.
struct Prototypes {
  Model model;
  Index features = 0;
  std::vector<double> values;

  [[nodiscard]] Index positions() const { return model.kind == Kind::paper_ellipse ? 2 : 1; }
  [[nodiscard]] Index lengths() const {
    if (!is_shell(model.kind)) return 0;
    return model.kind == Kind::geometric_ellipse ? 3 : 1;
  }
  // The numbers that are in the points' units. Any others follow them.
  [[nodiscard]] Index measures() const { return positions() * features + lengths(); }
  [[nodiscard]] Index width() const {
    const Index ratios = model.kind == Kind::adaptive_center ? features * (features + 1) / 2 : 0;
    return measures() + ratios;
  }
  [[nodiscard]] Index count() const { return std::ssize(values) / width(); }
  [[nodiscard]] double* row(Index cluster) { return values.data() + cluster * width(); }
  [[nodiscard]] const double* row(Index cluster) const { return values.data() + cluster * width(); }
  [[nodiscard]] Prototypes only(Index cluster) const {
    return {model, features, {row(cluster), row(cluster + 1)}};
  }
};

struct Stopping {
  int max_iter = 5000;
  // Stop once no prototype moves by more than this share of the points' root-mean-square spread.
  // For centres that counts as at most 30 times the clusters' own. 0 runs max_iter rounds.
  double tol = 1e-4;
  // Lets centres run on along their last step. That saves rounds, but leaves the textbook's path.
  // It needs a tol above 0.
  bool momentum = false;
};

constexpr int shell_starts = 24;  // rings and ellipses need more than centres do

struct Starts {
  int n_init = 10;  // the first start of a shell model is the paper's, from FCM
  std::uint64_t seed = 0;
};

struct Fit {
  Prototypes prototypes;
  int n_iter = 0;
  bool converged = false;
  std::vector<double> history = {};  // the objective at the start of each round
};

// Tries several starts on a sample and runs the best on all points. Returns fewer clusters if
// there are fewer distinct points.
template <class T>
Fit fit(const Points<T>& points, Model model, Index n_clusters, Starts starts, Stopping stopping,
        const Context& context);

// Runs from the given prototypes, which keep their order.
template <class T>
Fit fit_from(const Points<T>& points, Prototypes start, Stopping stopping, const Context& context);

// Writes each point's nearest prototype (-1 for noise or an absent point) and, unless null, the
// memberships as (clusters, points). Returns the objective.
template <class T>
double assign(const Points<T>& points, const Prototypes& prototypes, Label* labels, T* memberships,
              const Context& context);

// How well each shell fits the points that are nearest to it.
struct ShellQuality {
  std::vector<double> residuals;  // the root-mean-square distance
  std::vector<double> coverages;  // the share of the outline that has points
};

template <class T>
ShellQuality describe_shells(const Points<T>& points, const Prototypes& shells,
                             const Context& context);

// One round in two steps. Sums over chunks of points, for the same prototypes, can be added.
template <class T>
std::vector<double> accumulate(const Points<T>& points, const Prototypes& prototypes,
                               const Context& context);
Prototypes update(Prototypes prototypes, std::span<const double> sums);

struct CountedValue {
  float value = 0;
  double count = 0;
};

// The distinct values other than NaN, in order, or none if there are more than `limit`. As weighted
// points they give the same fit as all the values do.
std::vector<CountedValue> count_values(std::span<const float> values, Index limit,
                                       const Context& context);

// Mean shift with one flat radial kernel. The centres are the modes, densest first, and `tol` is
// a share of the bandwidth.
template <class T>
Fit find_modes(const Points<T>& points, double bandwidth, Stopping stopping,
               const Context& context);

}  // namespace fuzzyseg

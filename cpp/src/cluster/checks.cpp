#include "cluster/checks.hpp"

#include <algorithm>
#include <cmath>
#include <limits>

#include "require.hpp"

namespace fuzzyseg {

void check_model(Model model, Index features) {
  require(model.m >= 1 && std::isfinite(model.m), "m must be at least 1");
  require(model.noise_distance >= 0 && model.min_size >= 0 && model.min_size <= model.max_size,
          "the noise distance and the sizes must be 0 or more, and in order");
  require(features >= 1, "points need at least one feature");
  require(model.kind != Kind::adaptive_center || features <= max_adaptive_features,
          "adaptive centres take at most 128 features");
  require(!is_shell(model.kind) || features <= max_shell_features,
          "rings and ellipses take at most 16 features");
  require(model.kind != Kind::geometric_ellipse || features == 2,
          "the geometric ellipse takes two features");
}

void check_prototypes(const Prototypes& prototypes, Index features) {
  check_model(prototypes.model, features);
  require(
      prototypes.features == features && std::ssize(prototypes.values) % prototypes.width() == 0,
      "prototypes do not match the points' features");
  // Labels pass through floats.
  require(prototypes.count() >= 1 && prototypes.count() <= 1 << std::numeric_limits<float>::digits,
          "there must be from 1 to 2^24 prototypes");
  require(std::ranges::all_of(prototypes.values, [](double value) { return std::isfinite(value); }),
          "prototypes must be finite");
}

void check_stopping(Stopping stopping) {
  require(stopping.max_iter >= 1 && stopping.tol >= 0,
          "max_iter must be at least 1, and tol 0 or more");
}

}  // namespace fuzzyseg

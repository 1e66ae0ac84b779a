// The update step: from a round's sums to the next prototypes.
#pragma once

#include <limits>
#include <span>

#include "fuzzyseg/cluster.hpp"

namespace fuzzyseg {

// How far a shell may step.
struct StepLimits {
  double damping = 0;   // Levenberg's
  double min_size = 0;  // of a radius or a semi-axis
  double max_size = std::numeric_limits<double>::infinity();
};

Prototypes within_limits(Prototypes prototypes, const StepLimits& limits);

Index sums_per_cluster(const Prototypes& prototypes);

// A cluster without weight stays where it is.
Prototypes step(Prototypes prototypes, std::span<const double> sums, const StepLimits& limits);

}  // namespace fuzzyseg

// A ring or an ellipse as people describe it, to and from its row in Prototypes.
#pragma once

#include <span>
#include <vector>

#include "fuzzyseg/model.hpp"

namespace fuzzyseg {

struct Spheroid {
  std::vector<double> center;
  std::vector<double> axis;  // the major one's direction, of unit length
  double major;              // semi-axes; both are a ring's radius
  double minor;

  static Spheroid of(Kind kind, std::span<const double> row);
  [[nodiscard]] std::vector<double> row(Kind kind) const;
};

}  // namespace fuzzyseg

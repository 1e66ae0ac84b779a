// What a cluster is. Equation numbers are those of Ali, Dooley and Karmakar (2005).
#pragma once

#include <cstdint>

namespace fuzzyseg {

// A prototype is one row of numbers: its positions, then its lengths.
enum class Kind : std::uint8_t {
  center,             // centre; FCM and K-means
  paper_ring,         // centre, radius; eq. 1-4
  paper_ellipse,      // two foci, the sum of the distances to them; eq. 5-10
  geometric_ring,     // centre, radius; Gauss-Newton on the true distance
  geometric_ellipse,  // centre, then B00, B01, B11 of the symmetric map from the unit circle;
                      // Gauss-Newton on the Sampson distance, in 2-D
};

struct Model {
  Kind kind = Kind::center;
  double m = 2;  // the fuzzifier; 1 makes memberships hard, as in K-means
};

constexpr int max_shell_features = 16;

}  // namespace fuzzyseg

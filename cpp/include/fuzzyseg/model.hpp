// What a cluster is. Equation numbers are those of Ali, Dooley and Karmakar (2005).
#pragma once

#include <cstdint>
#include <limits>

namespace fuzzyseg {

// A prototype is one row of numbers: its positions, then its lengths.
enum class Kind : std::uint8_t {
  center,             // centre; FCM and K-means
  paper_ring,         // centre, radius; eq. 1-4
  paper_ellipse,      // two foci, the sum of the distances to them; eq. 5-10
  geometric_ring,     // centre, radius; Gauss-Newton on the true distance
  geometric_ellipse,  // centre, then B00, B01, B11 of the symmetric map from the unit circle;
                      // Gauss-Newton on the Sampson distance, in 2-D
  adaptive_center,    // centre, then the lower triangle, by rows, of a map of determinant 1 that
                      // whitens the cluster; Gustafson and Kessel (1979)
};

constexpr double unbounded = std::numeric_limits<double>::infinity();
// As a noise distance, or as a count of shells: work it out from the points.
constexpr int automatic = 0;

struct Model {
  Kind kind = Kind::center;
  double m = 2;  // the fuzzifier; 1 makes memberships hard, as in K-means
  // Dave's noise cluster is this far from every point. It takes the label -1.
  double noise_distance = unbounded;
  // The bounds of a radius or a semi-axis.
  double min_size = 0;
  double max_size = unbounded;
};

constexpr int max_shell_features = 16;
constexpr int max_adaptive_features = 128;

}  // namespace fuzzyseg

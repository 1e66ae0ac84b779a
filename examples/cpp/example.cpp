// Segments a picture of two discs by mean shift, and fits rings to its edges.
#include <cmath>
#include <cstdint>
#include <iostream>
#include <vector>

#include <fuzzyseg/cluster.hpp>
#include <fuzzyseg/features.hpp>
#include <fuzzyseg/mean_shift.hpp>
#include <fuzzyseg/regions.hpp>
#include <fuzzyseg/spheroid.hpp>

namespace fs = fuzzyseg;

int main() {
  const fs::Grid grid{1, 100, 160};
  std::vector<std::uint8_t> rgb;
  for (int y = 0; y < grid.height; ++y) {
    for (int x = 0; x < grid.width; ++x) {
      const bool red = std::hypot(y - 50, x - 40) < 30, blue = std::hypot(y - 50, x - 115) < 20;
      for (const int value : {red ? 200 : 60, 60, blue ? 200 : 60})
        rgb.push_back(static_cast<std::uint8_t>(value + (7 * x + 3 * y) % 5));
    }
  }

  const fs::Context context;  // the default threads, and no way to cancel
  const fs::Raster<const std::uint8_t> picture{rgb.data(), grid, 3, {0, 3 * grid.width, 3, 1}};
  const fs::Recipe to_lab{{0, 1, 2}, fs::ColorSpace::lab, 255, {0, 0, 0}, {1, 1, 1}};
  std::vector<float> lab(rgb.size()), modes(rgb.size());
  fs::to_features(picture, nullptr, to_lab, {lab.data(), grid, 3}, context);
  fs::mean_shift_filter({lab.data(), grid, 3}, {}, {modes.data(), grid, 3}, context);
  std::vector<fs::Label> labels(grid.size());
  const fs::Label count = fs::label_modes({modes.data(), grid, 3}, 2.5, labels.data(), context);
  std::cout << count << " regions\n";

  std::vector<double> edges;
  for (int y = 0; y < grid.height; ++y) {
    for (int x = 1; x < grid.width; ++x) {
      if (labels[y * grid.width + x] != labels[y * grid.width + x - 1])
        edges.insert(edges.end(), {1.0 * y, x - 0.5});
    }
  }
  const fs::Points<double> points{edges.data(), std::ssize(edges) / 2, 2, 2, 1};
  const fs::Prototypes rings =
      fs::fit(points, {fs::Kind::geometric_ring}, 2, {fs::shell_starts}, {}, context).prototypes;
  double total = 0;
  for (fs::Index k = 0; k < rings.count(); ++k) {
    const fs::Spheroid ring = fs::Spheroid::of(rings.model.kind, {rings.row(k), rings.row(k + 1)});
    std::cout << "a ring of radius " << ring.major << " at column " << ring.center[1] << '\n';
    total += ring.major;
  }
  return count == 3 && std::abs(total - 50) < 0.5 ? 0 : 1;
}

#include "objects/scene.hpp"

#include <algorithm>

#include "require.hpp"

namespace fuzzyseg {

std::vector<Pixels> clumps_of(const Scene& scene) {
  require(scene.n_clumps >= 0 && (scene.image.channels == 0 || scene.image.grid == scene.grid),
          "the image does not match the clumps");
  require(std::ranges::all_of(scene.spacing, [](double size) { return size >= 1 && size <= 1e6; }),
          "spacing must be from 1 to a million");
  std::vector<Pixels> clumps(scene.n_clumps);
  const Index size = checked(scene.grid).size();
  for (Label pixel = 0; pixel < size; ++pixel) {
    if (scene.clumps[pixel] > 0) clumps.at(scene.clumps[pixel] - 1).push_back(pixel);
  }
  require(std::ranges::none_of(clumps, &Pixels::empty), "clumps must be numbered without gaps");
  return clumps;
}

double typical_depth(const Scene& scene, const std::vector<Pixels>& clumps,
                     const Context& context) {
  const Index step = std::ssize(clumps) / 64 + 1;
  std::vector<float> depths(divide_up(std::ssize(clumps), step));
  parallel_for(context, std::ssize(depths),
               [&](Index i) { depths[i] = Patch(scene, clumps[i * step], context).max_depth; });
  std::ranges::sort(depths);
  return depths.empty() ? 1 : depths[depths.size() / 2];
}

}  // namespace fuzzyseg

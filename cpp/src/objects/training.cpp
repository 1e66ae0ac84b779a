// The examples that the score is fitted on.
#include <algorithm>

#include "objects/judge.hpp"
#include "objects/scene.hpp"
#include "require.hpp"

namespace fuzzyseg {

std::vector<ProposedCuts> propose_cuts(const Scene& scene, const Network& network,
                                       const std::vector<Pixels>& pieces) {
  const Court court{scene, network, typical_depth(scene, clumps_of(scene), {1}), 1};
  std::vector<ProposedCuts> results;
  for (const Pixels& pixels : pieces) {
    require(!pixels.empty() && std::ranges::min(pixels) >= 0 &&
                std::ranges::max(pixels) < scene.grid.size(),
            "a piece must be pixels of the scene");
    const Judge judge(court, pixels);
    ProposedCuts& result = results.emplace_back();
    for (const ScoredCut& cut : judge.hear()) {
      result.cues.insert(result.cues.end(), cut.cues.begin(), cut.cues.end());
      for (const Label cell : judge.patch().cells) result.sides.push_back(cut.sides[cell]);
    }
  }
  return results;
}

}  // namespace fuzzyseg

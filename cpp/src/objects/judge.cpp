#include "objects/judge.hpp"

#include <algorithm>

#include "parallel.hpp"
#include "require.hpp"

namespace fuzzyseg {
namespace {

constexpr float worth_refining = 0.03F;

}  // namespace

Judge::Judge(const Court& court, Pixels pixels)
    : court_(court),
      patch_(court.scene, std::move(pixels)),
      study_(patch_),
      meter_(study_, court.typical_depth),
      scorer_(court.network, n_cut_cues) {}

ScoredCut Judge::score(Sides sides) const {
  const CutCues cues = meter_.measure(sides);
  for (Index i = 0; i < n_cut_cues; ++i) scorer_.cues(0)[i * Scorer::batch] = cues[i];
  return {std::move(sides), cues, scorer_.scores(1)[0]};
}

void Judge::admit(std::vector<Sides> proposals, std::vector<ScoredCut>& cuts) const {
  for (Sides& sides : proposals) {
    check_cancelled(court_.context);
    if (!patch_.connect(sides)) continue;
    if (sides[patch_.cells[0]] == 2) {
      for (std::uint8_t& side : sides) side = side == 0 ? 0 : 3 - side;
    }
    const Index n_first = std::ranges::count(sides, 1);
    if (std::min(n_first, patch_.size() - n_first) < court_.min_size) continue;
    if (std::ranges::count(cuts, sides, &ScoredCut::sides) == 0)
      cuts.push_back(score(std::move(sides)));
  }
  // Cuts that are all sure score alike. Of those, the one along a dark line wins.
  std::ranges::stable_sort(cuts, std::greater{}, [](const ScoredCut& cut) {
    return cut.score * (1 + 0.15F * std::min(cut.cues[seam_darkness], 1.0F));
  });
}

std::vector<ScoredCut> Judge::hear() const {
  std::vector<ScoredCut> cuts;
  if (patch_.size() < 2 * court_.min_size || (!court_.hears_all && meter_.is_plain())) return cuts;
  admit(first_proposals(study_, court_.context), cuts);
  if (!cuts.empty() && cuts[0].score > worth_refining)
    admit(refinements(study_, cuts[0].sides), cuts);
  return cuts;
}

std::vector<Pixels> clumps_of(const Scene& scene) {
  require(scene.n_clumps >= 0 && (scene.image.channels == 0 || scene.image.grid == scene.grid),
          "the image does not match the clumps");
  std::vector<Pixels> clumps(scene.n_clumps);
  for (Label pixel = 0; pixel < scene.grid.size(); ++pixel) {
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
               [&](Index i) { depths[i] = Patch(scene, clumps[i * step]).max_depth; });
  std::ranges::sort(depths);
  return depths.empty() ? 1 : depths[depths.size() / 2];
}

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

#include "objects/judge.hpp"

#include <algorithm>

#include "parallel.hpp"

namespace fuzzyseg {
namespace {

constexpr float worth_refining = 0.03F;

}  // namespace

Judge::Judge(const Court& court, Pixels pixels)
    : court_(court),
      patch_(court.scene, std::move(pixels), court.context),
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
  admit(first_proposals(study_), cuts);
  if (!cuts.empty() && cuts[0].score > worth_refining)
    admit(refinements(study_, cuts[0].sides), cuts);
  return cuts;
}

}  // namespace fuzzyseg

// What the score sees of one cut.
#pragma once

#include <array>

#include "objects/proposals.hpp"

namespace fuzzyseg {

using CutCues = std::array<float, n_cut_cues>;
constexpr Index seam_darkness = n_cut_cues - 3;  // its place in CutMeter::measure

class CutMeter {
 public:
  // `typical_depth` is that of the scene's objects.
  CutMeter(const Study& study, double typical_depth);

  // None is negative. Of two alike, the smaller side's comes first.
  [[nodiscard]] CutCues measure(const Sides& sides) const;

  // Whether the patch is a whole ellipse without a notch, which no cut would improve.
  [[nodiscard]] bool is_plain() const { return is_plain_; }

 private:
  const Study& study_;
  double typical_depth_;
  bool is_plain_;
  std::vector<double> of_whole_;  // the cues that are the same for every cut
};

}  // namespace fuzzyseg

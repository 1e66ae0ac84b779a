// Chooses among the proposed cuts of a patch.
#pragma once

#include <vector>

#include "objects/cut_cues.hpp"
#include "scorer.hpp"

namespace fuzzyseg {

struct Court {
  const Scene& scene;
  const Network& network;
  double typical_depth;
  Index min_size;
  bool hears_all = true;  // or else passes over a plain ellipse
  Context context = {};
};

struct ScoredCut {
  Sides sides;
  CutCues cues;
  float score = 0;
};

class Judge {
 public:
  Judge(const Court& court, Pixels pixels);
  Judge(const Judge&) = delete;
  Judge(Judge&&) = delete;
  Judge& operator=(const Judge&) = delete;
  Judge& operator=(Judge&&) = delete;
  ~Judge() = default;

  [[nodiscard]] const Patch& patch() const { return patch_; }

  [[nodiscard]] ScoredCut score(Sides sides) const;

  // Every distinct proposal whose sides are large enough, the best first.
  [[nodiscard]] std::vector<ScoredCut> hear() const;

 private:
  void admit(std::vector<Sides> proposals, std::vector<ScoredCut>& cuts) const;

  const Court& court_;
  Patch patch_;
  Study study_;
  CutMeter meter_;
  Scorer scorer_;
};

}  // namespace fuzzyseg

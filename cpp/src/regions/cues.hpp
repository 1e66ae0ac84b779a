// What the merge score sees of two neighbouring regions, kept up to date as regions merge.
#pragma once

#include <vector>

#include "fuzzyseg/merge.hpp"

namespace fuzzyseg {

class Cues {
 public:
  Cues(const RegionEvidence& regions, const BorderEvidence& borders);

  [[nodiscard]] Index count() const;
  [[nodiscard]] Index n_regions() const { return std::ssize(rims_); }
  [[nodiscard]] float area(Label region) const { return region_row(region)[0]; }

  // Writes the cues, none of them negative, `stride` apart. Of two alike, the smaller region's is
  // first.
  void measure(Label first, Label second, Index border, float* cues, Index stride) const;

  void merge_regions(Label kept, Label other, Index border, float score);
  void merge_borders(Index kept, Index other);

 private:
  // A region's whole border with other regions.
  struct Rim {
    double length = 0;
    double strength = 0;  // summed
    float level = 0;      // the highest score of a merge inside it
  };

  [[nodiscard]] const float* region_row(Label region) const { return &regions_[region * width_]; }
  [[nodiscard]] const float* border_row(Index border) const {
    return &borders_[border * (n_means_ + 1)];
  }

  Index n_traits_;
  std::vector<Index> vectors_;
  std::vector<Index> histograms_;
  Index width_;
  Index n_means_;
  std::vector<float> regions_;
  std::vector<float> borders_;
  std::vector<Rim> rims_;
};

}  // namespace fuzzyseg

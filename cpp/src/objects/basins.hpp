// The hills of a relief over a patch, and the saddles that join them into a tree.
#pragma once

#include <vector>

#include "objects/patch.hpp"

namespace fuzzyseg {

class Basins {
 public:
  // `relief` is positive, and has a value for each cell.
  Basins(const Patch& patch, const std::vector<float>& relief);

  // How many saddles lie this far below their lower hill, as a share of its height.
  [[nodiscard]] Index count_deeper_than(float prominence) const;

  // Each pixel's part, from 1, when the saddles of these ranks by prominence are cut.
  [[nodiscard]] std::vector<Label> parts(Index first_rank, Index last_rank) const;

 private:
  struct Saddle {
    Label first, second;
    float height;
    float prominence = 0;
  };

  std::vector<Label> hills_;  // of each pixel
  Label n_hills_ = 0;
  std::vector<Saddle> tree_;  // the most prominent first
};

}  // namespace fuzzyseg

// A small perceptron that turns cues into a score.
#pragma once

#include <span>
#include <vector>

#include "fuzzyseg/views.hpp"

namespace fuzzyseg {

// Its input is log(cue + floor), its hidden units are rectified, and its output is a logit.
struct Network {
  std::span<const float> floors;  // one a cue
  std::vector<Index> widths;      // of the hidden layers; none makes a logistic model
  // For each unit of each layer in turn: its bias, then a weight for each input.
  std::span<const float> weights;
};

}  // namespace fuzzyseg

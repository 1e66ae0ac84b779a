// Runs a Network on a few examples at a time.
#pragma once

#include <algorithm>
#include <utility>

#include "buffer.hpp"
#include "fuzzyseg/network.hpp"
#include "require.hpp"
#include "simd/kernels.hpp"

namespace fuzzyseg {

class Scorer {
 public:
  static constexpr Index batch = simd::max_lanes;

  Scorer(const Network& network, Index n_cues)
      : task_{network.floors.data(), n_cues, network.widths.data(), std::ssize(network.widths),
              network.weights.data()},
        cues_(n_cues * batch),
        scores_(batch) {
    require(std::ssize(network.floors) == n_cues && n_cues <= simd::max_units,
            "the network does not match the cues");
    Index n_weights = 0, n_inputs = n_cues;
    for (const Index width : network.widths) {
      require(width > 0 && width % 8 == 0 && width <= simd::max_units, "a layer has a bad width");
      n_weights += width * (std::exchange(n_inputs, width) + 1);
    }
    require(std::ssize(network.weights) == n_weights + n_inputs + 1,
            "the weights do not fit the layers");
    std::fill_n(cues_.data(), n_cues * batch, 0.0F);
  }

  // Where an example's cues go, `batch` apart.
  [[nodiscard]] float* cues(Index example) const { return &cues_[example]; }

  // Of the first `count` examples.
  [[nodiscard]] const float* scores(Index count) const {
    simd::kernels().score(task_, cues_.data(), count, scores_.data());
    return scores_.data();
  }

 private:
  simd::NetworkTask task_;
  Buffer<float> cues_;
  Buffer<float> scores_;
};

}  // namespace fuzzyseg

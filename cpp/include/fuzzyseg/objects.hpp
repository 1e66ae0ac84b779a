// Splits clumps of touching objects.
#pragma once

#include <cstdint>
#include <vector>

#include "fuzzyseg/context.hpp"
#include "fuzzyseg/network.hpp"
#include "fuzzyseg/views.hpp"

namespace fuzzyseg {

struct Scene {
  // The foreground's pieces, joined at corners too and numbered 1..n_clumps. The background is 0,
  // and pixels without data are -1.
  const Label* clumps;
  Label n_clumps;
  Grid grid;
  Spacing spacing;  // the finest is 1
  // No planes, or brightness (about 0 on the background and 1 on the objects) and then chroma.
  Planes<const float> image;
};

struct SplitOptions {
  Index n_objects = 0;    // in all; 0 lets each clump's count follow from `threshold`
  float threshold = 0.5;  // a cut is made if it scores above this
  Index min_size = 1;     // no cut leaves a smaller side
};

struct Seam {
  Label first;
  Label second;
  float confidence;
};

// Writes the objects' labels, 1..n by first pixel, and returns the seams between them. No two
// clumps are joined, and a clump that cannot be cut leaves the count short.
std::vector<Seam> split_objects(const Scene& scene, const Network& network,
                                const SplitOptions& options, Label* labels, const Context& context);

// For fitting: every cut that is proposed for each of some connected sets of foreground pixels.
struct ProposedCuts {
  std::vector<float> cues;          // a row a cut
  std::vector<std::uint8_t> sides;  // a row a cut: 1 or 2 for each of the pixels
};

std::vector<ProposedCuts> propose_cuts(const Scene& scene, const Network& network,
                                       const std::vector<std::vector<Label>>& pieces);

constexpr Index n_cut_cues = 36;

}  // namespace fuzzyseg

// Ways to cut a patch in two. Each shape model fails on other clumps, so all of them propose.
// The sides that they return are yet to be connected.
#pragma once

#include <vector>

#include "objects/patch.hpp"

namespace fuzzyseg {

// A patch with what the proposals and the cues both read.
struct Study {
  explicit Study(const Patch& subject);

  const Patch& patch;
  std::vector<RimFace> rim;
  std::vector<std::vector<float>> planes;         // the scene's, for each cell
  std::vector<float> slopes;                      // of the image, for each cell
  std::vector<std::vector<double>> running_sums;  // of each plane, up to each pixel

  [[nodiscard]] std::array<Moments, 2> moments(const Sides& sides) const;
  // Each side's ellipse, fitted where it meets the background.
  [[nodiscard]] std::array<OutlineFit, 2> outlines(const Sides& sides,
                                                   const std::array<Moments, 2>& areas) const;
};

// Chords from notches, saddles of the depth and of the brightness, and ellipses on the area.
std::vector<Sides> first_proposals(const Study& study);

// Variations on a good cut: ellipses on its outlines, and its seam moved to the image's evidence.
std::vector<Sides> refinements(const Study& study, const Sides& sides);

// Straight cuts between the concave points of a picture's patch.
std::vector<Sides> chords(const Study& study);

}  // namespace fuzzyseg

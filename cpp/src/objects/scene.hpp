// What is known of a scene before any clump is divided.
#pragma once

#include <vector>

#include "objects/patch.hpp"

namespace fuzzyseg {

// The pixels of each clump.
std::vector<Pixels> clumps_of(const Scene& scene);

// The median over the clumps of their greatest depth, which touching does not change.
double typical_depth(const Scene& scene, const std::vector<Pixels>& clumps, const Context& context);

}  // namespace fuzzyseg

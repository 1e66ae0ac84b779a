// A tiny convolutional network that tells the outlines of things from texture.
#pragma once

#include <span>

#include "fuzzyseg/context.hpp"
#include "fuzzyseg/views.hpp"

namespace fuzzyseg {

// Writes the mean logit of one or more networks, for each 2 x 2 patch of a picture of three planes
// without NaN. Odd sides are rounded up. train/boundary_network.py defines the layers, and each
// network's weights are in this order, with a filter's bias after it:
// the stem as (12, 3 x 4 x 4 + 1); for each of 9 blocks, its filters as (12, 3 x 3 + 1) and its mix
// as (12, 12); the head as (12 + 1).
void find_boundaries(const Planes<const float>& picture, std::span<const float> networks,
                     float* logits, const Context& context);

}  // namespace fuzzyseg

// Images on another grid that covers the same area.
#pragma once

#include "fuzzyseg/context.hpp"
#include "fuzzyseg/views.hpp"

namespace fuzzyseg {

// Averages over areas along an axis that shrinks, and interpolates linearly along one that grows.
// NaN pixels are left out, and the result is NaN only where they are all there is.
void resample(const Planes<const float>& source, const Planes<float>& target,
              const Context& context);

}  // namespace fuzzyseg

#pragma once

#include <cstdint>

// Applies a macro to each type that a Raster may hold.
#define FUZZYSEG_FOR_PIXEL_TYPES(APPLY) \
  APPLY(std::uint8_t) APPLY(std::uint16_t) APPLY(std::int16_t) APPLY(float) APPLY(double)

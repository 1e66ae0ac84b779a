#pragma once

#include <cstdint>

namespace fuzzyseg {

// CIELAB and CIELUV are reached from sRGB, under D65.
enum class ColorSpace : std::uint8_t { raw, lab, luv };

}  // namespace fuzzyseg

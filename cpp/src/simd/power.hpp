// Powers of bases of 0 or more. For floats, xsimd's spend half of their time on other cases.
#pragma once

#include "simd/vectors.hpp"

namespace fuzzyseg::simd::FUZZYSEG_TIER {

using Bits = Batch<std::int32_t>;

template <class... Higher>
XSIMD_INLINE Floats polynomial(Floats x, float lowest, Higher... higher) {
  if constexpr (sizeof...(Higher) == 0) {
    return lowest;
  } else {
    return fma(polynomial(x, higher...), x, Floats(lowest));
  }
}

// Within 2e-7 of the result, and exact for whole x. It is 0 from -126.5 down; x is below 128.
XSIMD_INLINE Floats two_to_the(Floats x) {
  constexpr float rounder = 0x1.8p23F + 127;  // leaves the biased exponent in the low bits
  x = max(x, Floats(-127));
  const Floats shifted = x + rounder;
  const Floats rest = x - (shifted - rounder);
  return xsimd::bitwise_cast<float>(xsimd::bitwise_cast<std::int32_t>(shifted) << 23) *
         polynomial(rest, 1.0F, 0.693147F, 0.24022242F, 0.055507336F, 0.009671518F, 0.0013264742F);
}

// Within 2e-7, plus rounding, and exact for powers of two. Subnormal x gives about -127.
XSIMD_INLINE Floats log_two(Floats x) {
  constexpr std::int32_t root_half = 0x3f3504f3;
  const Bits bits = xsimd::bitwise_cast<std::int32_t>(x);
  const Bits exponent = (bits - root_half) >> 23;
  const Floats rest = xsimd::bitwise_cast<float>(bits - (exponent << 23)) - 1.0F;
  return fma(rest,
             polynomial(rest, 1.4426948F, -0.72135717F, 0.48093945F, -0.36008716F, 0.28670722F,
                        -0.25006947F, 0.23689225F, -0.14574544F),
             to_float(exponent));
}

// 0 and NaN stay as they are.
XSIMD_INLINE Floats power(Floats base, float exponent) {
  return select(base > 0.0F, two_to_the(exponent * log_two(base)), base);
}

XSIMD_INLINE Batch<double> power(Batch<double> base, double exponent) {
  return xsimd::exp2(exponent * xsimd::log2(base));
}

template <class T>
XSIMD_INLINE Pack<T> power(const Pack<T>& x, T exponent) {
  return {power(x.a, exponent), power(x.b, exponent), power(x.c, exponent), power(x.d, exponent)};
}

}  // namespace fuzzyseg::simd::FUZZYSEG_TIER

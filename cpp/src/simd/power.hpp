// Powers of bases of 0 or more. xsimd's spend more than half of their time on other cases.
#pragma once

#include <bit>
#include <limits>
#include <numbers>
#include <type_traits>

#include "simd/vectors.hpp"

namespace fuzzyseg::simd::FUZZYSEG_TIER {

template <class T>
struct Format {
  using Word = std::conditional_t<sizeof(T) == 4, std::uint32_t, std::uint64_t>;
  static constexpr int digits = std::numeric_limits<T>::digits - 1;
  static constexpr T bias = std::numeric_limits<T>::max_exponent - 1;
  static constexpr T whole = Word{1} << digits;  // from here on, the low bits count units
  static constexpr Word whole_bits = std::bit_cast<Word>(whole);
  static constexpr Word one_bits = std::bit_cast<Word>(T(1));
  static constexpr Word root_half_bits = std::bit_cast<Word>(std::numbers::sqrt2_v<T> / 2);
};

template <class T, class... Higher>
XSIMD_INLINE Batch<T> polynomial(Batch<T> x, T lowest, Higher... higher) {
  if constexpr (sizeof...(Higher) == 0) {
    return lowest;
  } else {
    return fma(polynomial(x, higher...), x, Batch<T>(lowest));
  }
}

// For x from -1/2 to 1/2, to 2e-7 and 2e-15 of the result.
XSIMD_INLINE Floats small_power(Floats x) {
  return polynomial(x, 1.0F, 0.693147F, 0.24022242F, 0.055507336F, 0.009671518F, 0.0013264742F);
}
XSIMD_INLINE Batch<double> small_power(Batch<double> x) {
  return polynomial(x, 1.0, 0.6931471805599462, 0.24022650695910075, 0.05550410866465167,
                    0.009618129107618665, 0.0013333558200794592, 0.00015403530424776529,
                    1.5252672924850737e-05, 1.3215451633221434e-06, 1.0205905413765595e-07,
                    7.070977866508138e-09);
}

// For x between the roots of 1/2 and 2, to the same.
XSIMD_INLINE Floats small_log(Floats x) {
  const Floats rest = x - 1.0F;
  return rest * polynomial(rest, 1.4426948F, -0.72135717F, 0.48093945F, -0.36008716F, 0.28670722F,
                           -0.25006947F, 0.23689225F, -0.14574544F);
}
XSIMD_INLINE Batch<double> small_log(Batch<double> x) {
  const Batch<double> ratio = (x - 1.0) / (x + 1.0);
  return ratio * polynomial(ratio * ratio, 2.885390081777927, 0.9617966939243336,
                            0.5770780172467521, 0.4121984019791472, 0.3206163931685336,
                            0.26144408195618823, 0.24291815437461847);
}

// Exact for whole x. It is 0 where it would be subnormal, and must not overflow.
template <class T>
XSIMD_INLINE Batch<T> two_to_the(Batch<T> x) {
  using F = Format<T>;
  constexpr T rounder = F::whole + F::bias;  // leaves the biased exponent in the low bits
  x = max(x, Batch<T>(-F::bias));
  const Batch<T> shifted = x + rounder;
  return xsimd::bitwise_cast<T>(xsimd::bitwise_cast<typename F::Word>(shifted) << F::digits) *
         small_power(x - (shifted - rounder));
}

// Exact for powers of two. Subnormal x counts as about the least normal number.
template <class T>
XSIMD_INLINE Batch<T> log_two(Batch<T> x) {
  using F = Format<T>;
  constexpr auto fraction = (typename F::Word{1} << F::digits) - 1;
  const auto bits = xsimd::bitwise_cast<typename F::Word>(x) + (F::one_bits - F::root_half_bits);
  const Batch<T> exponent =
      xsimd::bitwise_cast<T>(bits >> F::digits | F::whole_bits) - (F::whole + F::bias);
  return exponent + small_log(xsimd::bitwise_cast<T>((bits & fraction) + F::root_half_bits));
}

// 0 and NaN stay as they are.
template <class T>
XSIMD_INLINE Batch<T> power(Batch<T> base, T exponent) {
  return select(base > T(0), two_to_the(exponent * log_two(base)), base);
}

// Four short chains of operations overlap better than long ones do.
template <class T>
XSIMD_INLINE Pack<T> power(const Pack<T>& x, T exponent) {
  const Pack<T> y = exponent * Pack<T>(log_two(x.a), log_two(x.b), log_two(x.c), log_two(x.d));
  return if_less(T(0), x, {two_to_the(y.a), two_to_the(y.b), two_to_the(y.c), two_to_the(y.d)}, x);
}

}  // namespace fuzzyseg::simd::FUZZYSEG_TIER

// Vector helpers for the tier being compiled.
#pragma once

// GCC 12 warns about the deliberately undefined vectors in its own AVX-512 header.
#if defined(__GNUC__) && !defined(__clang__)
#pragma GCC diagnostic push
#pragma GCC diagnostic ignored "-Wuninitialized"
#pragma GCC diagnostic ignored "-Wmaybe-uninitialized"
#include <xsimd/xsimd.hpp>
#pragma GCC diagnostic pop
#else
#include <xsimd/xsimd.hpp>
#endif

#include "simd/kernels.hpp"

namespace fuzzyseg::simd::FUZZYSEG_TIER {

template <class T>
using Batch = xsimd::batch<T>;
using Floats = Batch<float>;
constexpr Index lanes = Floats::size;

XSIMD_INLINE Floats lane_numbers() {
  alignas(64) constexpr float numbers[max_lanes] = {0, 1, 2,  3,  4,  5,  6,  7,
                                                    8, 9, 10, 11, 12, 13, 14, 15};
  return Floats::load_aligned(numbers);
}

// sum + term where `keep` holds. A NaN term elsewhere leaves no trace.
XSIMD_INLINE Floats add_if(Floats::batch_bool_type keep, Floats sum, Floats term) {
  if constexpr (XSIMD_WITH_AVX512F) {
    return select(keep, sum + term, sum);  // one masked addition
  } else {
    return sum + (term & xsimd::bitwise_cast(keep));
  }
}

template <unsigned Parity>
struct EveryOther {
  static constexpr unsigned get(unsigned lane, unsigned /*size*/) { return 2 * lane + Parity; }
};

// Lane i of the result is the sum of vectors[i]. xsimd 14.1's haddp misorders them on AVX-512.
template <Index Count = lanes>
XSIMD_INLINE Floats sum_each(const Floats* vectors) {
  if constexpr (!XSIMD_WITH_AVX512F) {
    return xsimd::haddp(vectors);
  } else if constexpr (Count == 1) {
    return *vectors;
  } else {
    const Floats first = sum_each<Count / 2>(vectors);
    const Floats second = sum_each<Count / 2>(vectors + Count / 2);
    return shuffle(first, second, xsimd::make_batch_constant<std::uint32_t, EveryOther<0>>()) +
           shuffle(first, second, xsimd::make_batch_constant<std::uint32_t, EveryOther<1>>());
  }
}

// The lanes where a condition holds. xsimd's compress branches on every lane below AVX-512.
struct Selection {
  alignas(64) std::uint32_t lane[lanes] = {};
  Index count = 0;

  XSIMD_INLINE explicit Selection(Floats::batch_bool_type condition) {
    const auto bits = condition.mask();
    for (std::uint32_t i = 0; i < lanes; ++i) {
      lane[count] = i;
      count += static_cast<Index>(bits >> i & 1);
    }
  }

  // Writes a whole vector, with the selected values at its front.
  XSIMD_INLINE void store(Floats values, float* to) const {
    swizzle(values, Batch<std::uint32_t>::load_aligned(lane)).store_unaligned(to);
  }
};

// Four vectors worked on as one, so that no chain of operations waits on itself.
template <class T>
struct Pack {
  static constexpr Index lanes = Batch<T>::size;
  static constexpr Index size = 4 * lanes;
  Batch<T> a, b, c, d;

  Pack() = default;
  // NOLINTNEXTLINE(misc-explicit-constructor): scalars broadcast, as in the equations
  XSIMD_INLINE Pack(T value) : a(value), b(value), c(value), d(value) {}
  XSIMD_INLINE Pack(Batch<T> first, Batch<T> second, Batch<T> third, Batch<T> fourth)
      : a(first), b(second), c(third), d(fourth) {}

  XSIMD_INLINE static Pack load(const T* from) {
    return {xsimd::load_aligned(from), xsimd::load_aligned(from + lanes),
            xsimd::load_aligned(from + 2 * lanes), xsimd::load_aligned(from + 3 * lanes)};
  }
  XSIMD_INLINE void store(T* to) const {
    a.store_aligned(to);
    b.store_aligned(to + lanes);
    c.store_aligned(to + 2 * lanes);
    d.store_aligned(to + 3 * lanes);
  }

  XSIMD_INLINE friend Pack operator+(const Pack& x, const Pack& y) {
    return {x.a + y.a, x.b + y.b, x.c + y.c, x.d + y.d};
  }
  XSIMD_INLINE friend Pack operator-(const Pack& x, const Pack& y) {
    return {x.a - y.a, x.b - y.b, x.c - y.c, x.d - y.d};
  }
  XSIMD_INLINE friend Pack operator*(const Pack& x, const Pack& y) {
    return {x.a * y.a, x.b * y.b, x.c * y.c, x.d * y.d};
  }
  XSIMD_INLINE friend Pack operator/(const Pack& x, const Pack& y) {
    return {x.a / y.a, x.b / y.b, x.c / y.c, x.d / y.d};
  }
  XSIMD_INLINE friend Pack fma(const Pack& x, const Pack& y, const Pack& z) {
    return {fma(x.a, y.a, z.a), fma(x.b, y.b, z.b), fma(x.c, y.c, z.c), fma(x.d, y.d, z.d)};
  }
  XSIMD_INLINE friend Pack min(const Pack& x, const Pack& y) {
    return {min(x.a, y.a), min(x.b, y.b), min(x.c, y.c), min(x.d, y.d)};
  }
  XSIMD_INLINE friend Pack max(const Pack& x, const Pack& y) {
    return {max(x.a, y.a), max(x.b, y.b), max(x.c, y.c), max(x.d, y.d)};
  }
  XSIMD_INLINE friend Pack sqrt(const Pack& x) {
    return {sqrt(x.a), sqrt(x.b), sqrt(x.c), sqrt(x.d)};
  }
  XSIMD_INLINE friend Pack if_equal(const Pack& x, const Pack& y, const Pack& yes, const Pack& no) {
    return {select(x.a == y.a, yes.a, no.a), select(x.b == y.b, yes.b, no.b),
            select(x.c == y.c, yes.c, no.c), select(x.d == y.d, yes.d, no.d)};
  }
  XSIMD_INLINE friend Pack if_less(const Pack& x, const Pack& y, const Pack& yes, const Pack& no) {
    return {select(x.a < y.a, yes.a, no.a), select(x.b < y.b, yes.b, no.b),
            select(x.c < y.c, yes.c, no.c), select(x.d < y.d, yes.d, no.d)};
  }

  // Both fold the four vectors into one running sum.
  XSIMD_INLINE friend void add_to(Batch<T>& sum, const Pack& x) {
    sum += (x.a + x.b) + (x.c + x.d);
  }
  XSIMD_INLINE friend void add_to(Batch<T>& sum, const Pack& x, const Pack& y) {
    sum = fma(x.a, y.a, fma(x.b, y.b, fma(x.c, y.c, fma(x.d, y.d, sum))));
  }
};

// Packs in aligned scratch memory. GCC would assign a whole one by way of the stack.
template <class T>
struct Packs {
  T* data;

  XSIMD_INLINE Pack<T> operator[](Index k) const { return Pack<T>::load(data + k * Pack<T>::size); }
  XSIMD_INLINE void set(Index k, const Pack<T>& pack) const {
    pack.store(data + k * Pack<T>::size);
  }
};

}  // namespace fuzzyseg::simd::FUZZYSEG_TIER

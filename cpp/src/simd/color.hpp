// sRGB in 0..1 to CIELAB and CIELUV, and back. Values outside the gamut are not clipped.
#pragma once

#include "simd/power.hpp"

namespace fuzzyseg::simd::FUZZYSEG_TIER {

struct Color {
  Floats a, b, c;
};

struct Mixer {
  float weights[3][3];

  // Each row sums to 1, so mixing differences from the middle channel keeps greys exactly grey.
  XSIMD_INLINE Color operator()(const Color& color) const {
    const Floats first = color.a - color.b;
    const Floats last = color.c - color.b;
    const auto mix = [&](const float* row) {
      return fma(first, Floats(row[0]), fma(last, Floats(row[2]), color.b));
    };
    return {mix(weights[0]), mix(weights[1]), mix(weights[2])};
  }
};

// Between linear sRGB and XYZ divided by the white point.
constexpr Mixer rgb_to_xyz{{{0.43395276F, 0.37621941F, 0.18982783F},
                            {0.21267100F, 0.71516000F, 0.07216900F},
                            {0.01775791F, 0.10947652F, 0.87276557F}}};
constexpr Mixer xyz_to_rgb{{{3.07993494F, -1.53715152F, -0.54278342F},
                            {-0.92123418F, 1.87599000F, 0.04524418F},
                            {0.05288968F, -0.20404134F, 1.15115166F}}};
constexpr float white_x = 0.950456F;
constexpr float white_z = 1.088754F;
constexpr float white_u = 4 * white_x / (white_x + 15 + 3 * white_z);
constexpr float white_v = 9 / (white_x + 15 + 3 * white_z);

inline Floats decode_gamma(Floats value) {
  return select(value > 0.04045F, power((value + 0.055F) * (1 / 1.055F), 2.4F),
                value * (1 / 12.92F));
}

inline Floats encode_gamma(Floats value) {
  return select(value > 0.0031308F, 1.055F * power(value, 1 / 2.4F) - 0.055F, value * 12.92F);
}

// CIE's cube root, with its straight piece near black.
constexpr float knee = 6.0F / 29;
inline Floats compress(Floats value) {
  return select(value > knee * knee * knee, power(value, 1 / 3.0F),
                value * (1 / (3 * knee * knee)) + 4.0F / 29);
}

XSIMD_INLINE Floats expand(Floats value) {
  return select(value > knee, value * value * value, 3 * knee * knee * (value - 4.0F / 29));
}

XSIMD_INLINE Floats divide_or_zero(Floats value, Floats by) {
  return select(abs(by) < 1e-20F, Floats(0), value / by);
}

XSIMD_INLINE Color from_xyz(ColorSpace space, const Color& xyz) {
  const Floats level = compress(xyz.b);
  const Floats lightness = 116.0F * level - 16.0F;
  if (space == ColorSpace::lab) {
    return {lightness, 500.0F * (compress(xyz.a) - level), 200.0F * (level - compress(xyz.c))};
  }
  const Floats sum = white_x * xyz.a + 15.0F * xyz.b + 3 * white_z * xyz.c;
  return {lightness, 13.0F * lightness * (divide_or_zero(4 * white_x * xyz.a, sum) - white_u),
          13.0F * lightness * (divide_or_zero(9.0F * xyz.b, sum) - white_v)};
}

XSIMD_INLINE Color to_xyz(ColorSpace space, const Color& color) {
  const Floats level = (color.a + 16.0F) * (1 / 116.0F);
  const Floats y = expand(level);
  if (space == ColorSpace::lab) {
    return {expand(level + color.b * (1 / 500.0F)), y, expand(level - color.c * (1 / 200.0F))};
  }
  const Floats u = divide_or_zero(color.b, 13.0F * color.a) + white_u;
  const Floats v = divide_or_zero(color.c, 13.0F * color.a) + white_v;
  const Floats scale = divide_or_zero(y, 4.0F * v);
  return {9 / white_x * u * scale, y, (12.0F - 3.0F * u - 20.0F * v) * scale * (1 / white_z)};
}

template <class Convert>
XSIMD_INLINE void convert_rows(float* rows, Index stride, Convert convert) {
  for (float* at = rows; at < rows + stride; at += lanes) {
    const Color color = convert(Color{Floats::load_aligned(at), Floats::load_aligned(at + stride),
                                      Floats::load_aligned(at + 2 * stride)});
    color.a.store_aligned(at);
    color.b.store_aligned(at + stride);
    color.c.store_aligned(at + 2 * stride);
  }
}

inline void linearize(float* rows, Index stride) {
  convert_rows(rows, stride, [](const Color& rgb) {
    return Color{decode_gamma(rgb.a), decode_gamma(rgb.b), decode_gamma(rgb.c)};
  });
}

inline void from_linear(ColorSpace space, float* rows, Index stride) {
  convert_rows(rows, stride,
               [space](const Color& rgb) { return from_xyz(space, rgb_to_xyz(rgb)); });
}

inline void to_srgb(ColorSpace space, float* rows, Index stride) {
  convert_rows(rows, stride, [space](const Color& color) {
    const Color linear = xyz_to_rgb(to_xyz(space, color));
    return Color{encode_gamma(linear.a), encode_gamma(linear.b), encode_gamma(linear.c)};
  });
}

}  // namespace fuzzyseg::simd::FUZZYSEG_TIER

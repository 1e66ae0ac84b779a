#include <cstdlib>
#include <string_view>

#include <xsimd/xsimd.hpp>

#include "fuzzyseg/context.hpp"
#include "require.hpp"
#include "simd/kernels.hpp"

namespace fuzzyseg {
namespace simd {
namespace {

const Kernels& choose_tier() {
  const char* setting = std::getenv("FUZZYSEG_SIMD");
  const std::string_view limit = setting != nullptr && *setting != '\0' ? setting : "avx512";
  require(limit == "baseline" || limit == "avx2" || limit == "avx512",
          "FUZZYSEG_SIMD must be baseline, avx2 or avx512");
#ifdef FUZZYSEG_X86_64
  const auto cpu = xsimd::available_architectures();
  if (limit == "avx512" && cpu.has(xsimd::avx512bw{}) && cpu.has(xsimd::avx512dq{})) {
    return avx512::table;
  }
  if (limit != "baseline" && cpu.has(xsimd::fma3<xsimd::avx2>{})) return avx2::table;
#endif
  return baseline::table;
}

}  // namespace

const Kernels& kernels() {
  static const Kernels& chosen = choose_tier();
  return chosen;
}

}  // namespace simd

std::string_view simd_tier() { return simd::kernels().tier; }

}  // namespace fuzzyseg

// Compiled once for each instruction set, with FUZZYSEG_TIER naming its namespace.
#include "simd/cluster.hpp"
#include "simd/color.hpp"
#include "simd/contrast.hpp"
#include "simd/filter.hpp"
#include "simd/layers.hpp"
#include "simd/median.hpp"
#include "simd/network.hpp"
#include "simd/packing.hpp"

#define FUZZYSEG_QUOTE(name) #name
#define FUZZYSEG_NAME(name) FUZZYSEG_QUOTE(name)

namespace fuzzyseg::simd::FUZZYSEG_TIER {

template <class T>
constexpr ClusterKernels<T> cluster_kernels{fill<T>, accumulate<T>, assign<T>, shorten<T>,
                                            sum_ball<T>};

constinit const Kernels table{
    .tier = FUZZYSEG_NAME(FUZZYSEG_TIER),
    .cluster32 = cluster_kernels<float>,
    .cluster64 = cluster_kernels<double>,
    .filter_scratch = filter_scratch,
    .filter = filter<>,
    .linearize = linearize,
    .from_linear = from_linear,
    .to_srgb = to_srgb,
    .contrast = contrast,
    .score = score,
    .compare_histograms = compare_histograms,
    .stem = stem,
    .block = block,
    .median = median,
};

}  // namespace fuzzyseg::simd::FUZZYSEG_TIER

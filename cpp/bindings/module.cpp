#include "arrays.hpp"

namespace {

#ifdef __clang__
constexpr const char* compiler = "Clang " __clang_version__;
#elif defined(__GNUC__)
constexpr const char* compiler = "GCC " __VERSION__;
#else
constexpr const char* compiler = "MSVC " PYBIND11_TOSTRING(_MSC_VER);
#endif

}  // namespace

PYBIND11_MODULE(_core, module) {
  using namespace fuzzyseg;
  module.doc() = "fuzzyseg's kernels. Private: use the functions of the package.";
  module.attr("compiler") = compiler;
  module.attr("simd_tier") = simd_tier();
  module.attr("openmp_version") = openmp_version();
  module.def("default_threads", &default_threads);
  module.def("cpu_quota", &cpu_quota);
  bindings::bind_capsule(module);
  bindings::bind_cluster(module);
  bindings::bind_image(module);
  bindings::bind_measure(module);
  bindings::bind_merge(module);
  bindings::bind_objects(module);
  bindings::bind_regions(module);
  bindings::bind_resample(module);
  bindings::bind_tiles(module);
}

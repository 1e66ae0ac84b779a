# Compiles the inner loops once for each instruction set. dispatch.cpp picks one at load.
function(fuzzyseg_add_tier tier)
  add_library(fuzzyseg_${tier} OBJECT cpp/src/simd/tier.cpp)
  target_compile_definitions(fuzzyseg_${tier} PRIVATE FUZZYSEG_TIER=${tier})
  target_compile_options(fuzzyseg_${tier} PRIVATE ${ARGN})
  if(FUZZYSEG_SANITIZE)
    # These would keep every vector in memory, and compiling would take many minutes.
    target_compile_options(fuzzyseg_${tier} PRIVATE -g0 -fno-sanitize-address-use-after-scope
                           -fno-sanitize=null,alignment,pointer-overflow,object-size,vptr)
  endif()
  target_include_directories(fuzzyseg_${tier} PRIVATE cpp/include cpp/src)
  target_link_libraries(fuzzyseg_${tier} PRIVATE xsimd)
  target_sources(fuzzyseg PRIVATE $<TARGET_OBJECTS:fuzzyseg_${tier}>)
endfunction()

fuzzyseg_add_tier(baseline)

include(CheckCXXSourceCompiles)
check_cxx_source_compiles("
  #if !defined(__x86_64__) && !defined(_M_X64)
  #error
  #endif
  int main() {}" FUZZYSEG_X86_64)
if(FUZZYSEG_X86_64)
  target_compile_definitions(fuzzyseg PRIVATE FUZZYSEG_X86_64)
  if(MSVC)
    fuzzyseg_add_tier(avx2 /arch:AVX2)
    fuzzyseg_add_tier(avx512 /arch:AVX512)
  else()
    fuzzyseg_add_tier(avx2 -mavx2 -mfma)
    fuzzyseg_add_tier(avx512 -mavx512f -mavx512cd -mavx512dq -mavx512bw -mavx512vl -mfma)
  endif()
endif()

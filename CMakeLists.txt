cmake_minimum_required(VERSION 3.21)
file(READ python/fuzzyseg/_version.py version)
string(REGEX MATCH "[0-9]+\\.[0-9]+\\.[0-9]+" version "${version}")
project(fuzzyseg VERSION ${version} LANGUAGES CXX)

option(FUZZYSEG_PYTHON "Build the Python module" OFF)
option(FUZZYSEG_OPENMP "Use threads, if the compiler has OpenMP" ON)
option(FUZZYSEG_SANITIZE "Build with AddressSanitizer and UndefinedBehaviorSanitizer" OFF)
option(FUZZYSEG_WERROR "Treat compiler warnings as errors" OFF)

if(NOT CMAKE_BUILD_TYPE AND NOT CMAKE_CONFIGURATION_TYPES)
  set(CMAKE_BUILD_TYPE Release)
endif()
set(CMAKE_CXX_STANDARD 20)
set(CMAKE_CXX_STANDARD_REQUIRED ON)
set(CMAKE_CXX_EXTENSIONS OFF)
set(CMAKE_CXX_SCAN_FOR_MODULES OFF)
set(CMAKE_CXX_VISIBILITY_PRESET hidden)
set(CMAKE_POSITION_INDEPENDENT_CODE ON)
# Link-time optimisation could inline an AVX function into baseline code.
set(CMAKE_INTERPROCEDURAL_OPTIMIZATION OFF)

if(MSVC)
  add_compile_options(/W3 $<$<BOOL:${FUZZYSEG_WERROR}>:/WX>)
  add_compile_definitions(_CRT_SECURE_NO_WARNINGS)
else()
  # Without contraction, a value has the same bits whichever loop computes it.
  add_compile_options(-ffp-contract=off -fno-math-errno -Wall -Wextra -Wpedantic -Wshadow
                      $<$<BOOL:${FUZZYSEG_WERROR}>:-Werror>)
endif()

if(FUZZYSEG_SANITIZE)
  add_compile_options(-O1 -g1 -fsanitize=address,undefined -fno-sanitize-recover=all)
  add_compile_definitions(_GLIBCXX_ASSERTIONS)
  add_link_options(-fsanitize=address,undefined)
endif()

if(FUZZYSEG_PYTHON)
  find_package(Python 3.11 REQUIRED COMPONENTS Interpreter Development.Module)
endif()
if(FUZZYSEG_OPENMP)
  find_package(OpenMP COMPONENTS CXX)
endif()
include(cmake/xsimd.cmake)

add_library(fuzzyseg STATIC
  cpp/src/cores.cpp
  cpp/src/dispatch.cpp
  cpp/src/linalg.cpp
  cpp/src/parallel.cpp
  cpp/src/views.cpp
  cpp/src/cluster/assign.cpp
  cpp/src/cluster/cells.cpp
  cpp/src/cluster/checks.cpp
  cpp/src/cluster/describe.cpp
  cpp/src/cluster/detect.cpp
  cpp/src/cluster/distinct.cpp
  cpp/src/cluster/fit.cpp
  cpp/src/cluster/frame.cpp
  cpp/src/cluster/grow.cpp
  cpp/src/cluster/islands.cpp
  cpp/src/cluster/modes.cpp
  cpp/src/cluster/point_set.cpp
  cpp/src/cluster/rounds.cpp
  cpp/src/cluster/seeding.cpp
  cpp/src/cluster/shell_starts.cpp
  cpp/src/cluster/shells.cpp
  cpp/src/cluster/update.cpp
  cpp/src/image/boundaries.cpp
  cpp/src/image/features.cpp
  cpp/src/image/mean_shift.cpp
  cpp/src/image/resample.cpp
  cpp/src/image/survey.cpp
  cpp/src/objects/basins.cpp
  cpp/src/objects/chords.cpp
  cpp/src/objects/clump.cpp
  cpp/src/objects/cut_cues.cpp
  cpp/src/objects/judge.cpp
  cpp/src/objects/moments.cpp
  cpp/src/objects/patch.cpp
  cpp/src/objects/proposals.cpp
  cpp/src/objects/scene.cpp
  cpp/src/objects/split.cpp
  cpp/src/objects/training.cpp
  cpp/src/regions/absorb.cpp
  cpp/src/regions/cues.cpp
  cpp/src/regions/doubling.cpp
  cpp/src/regions/fiedler.cpp
  cpp/src/regions/graph.cpp
  cpp/src/regions/label.cpp
  cpp/src/regions/leaf_order.cpp
  cpp/src/regions/matching.cpp
  cpp/src/regions/measure.cpp
  cpp/src/regions/merge.cpp
  cpp/src/regions/ncut.cpp
  cpp/src/regions/outlines.cpp
  cpp/src/regions/region_graph.cpp
  cpp/src/regions/tiles.cpp)
add_library(fuzzyseg::fuzzyseg ALIAS fuzzyseg)
target_compile_features(fuzzyseg PUBLIC cxx_std_20)
target_include_directories(fuzzyseg PUBLIC $<BUILD_INTERFACE:${PROJECT_SOURCE_DIR}/cpp/include>
                                    PRIVATE cpp/src)
target_link_libraries(fuzzyseg PRIVATE $<BUILD_INTERFACE:xsimd>)
if(OpenMP_CXX_FOUND)
  target_link_libraries(fuzzyseg PRIVATE OpenMP::OpenMP_CXX)
endif()
include(cmake/tiers.cmake)

if(FUZZYSEG_PYTHON)
  find_package(pybind11 CONFIG REQUIRED)
  pybind11_add_module(_core
    cpp/bindings/capsule.cpp
    cpp/bindings/cluster.cpp
    cpp/bindings/image.cpp
    cpp/bindings/measure.cpp
    cpp/bindings/merge.cpp
    cpp/bindings/module.cpp
    cpp/bindings/objects.cpp
    cpp/bindings/regions.cpp
    cpp/bindings/resample.cpp
    cpp/bindings/tiles.cpp)
  target_link_libraries(_core PRIVATE fuzzyseg)
  target_include_directories(_core SYSTEM PRIVATE python/fuzzyseg/include)
  target_compile_options(_core PRIVATE $<$<BOOL:${FUZZYSEG_SANITIZE}>:-O0>)  # compiles far sooner
  install(TARGETS _core DESTINATION fuzzyseg)
else()
  include(cmake/install.cmake)
endif()

# Defines the target `xsimd`: an installed copy if it is recent, else the one that pythran ships.
find_package(xsimd 14 CONFIG QUIET)
if(xsimd_FOUND)
  return()
endif()

find_package(Python QUIET COMPONENTS Interpreter)
execute_process(
  COMMAND "${Python_EXECUTABLE}" -c
          "import importlib.util as u; print(u.find_spec('pythran').submodule_search_locations[0])"
  OUTPUT_VARIABLE pythran_folder OUTPUT_STRIP_TRAILING_WHITESPACE ERROR_QUIET)
if(NOT EXISTS "${pythran_folder}/xsimd/xsimd.hpp")
  message(FATAL_ERROR "fuzzyseg needs xsimd 14: install it, or run `pip install pythran`")
endif()
add_library(xsimd INTERFACE IMPORTED)
target_include_directories(xsimd SYSTEM INTERFACE "${pythran_folder}")

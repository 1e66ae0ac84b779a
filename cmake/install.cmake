# The library, its headers and find_package(fuzzyseg), for C++ programs.
include(CMakePackageConfigHelpers)
include(GNUInstallDirs)

set(package_folder ${CMAKE_INSTALL_LIBDIR}/cmake/fuzzyseg)
install(TARGETS fuzzyseg EXPORT fuzzyseg-targets INCLUDES DESTINATION ${CMAKE_INSTALL_INCLUDEDIR})
install(DIRECTORY cpp/include/fuzzyseg TYPE INCLUDE)
install(EXPORT fuzzyseg-targets NAMESPACE fuzzyseg:: DESTINATION ${package_folder})

file(CONFIGURE OUTPUT fuzzyseg-config.cmake @ONLY CONTENT [[
include(CMakeFindDependencyMacro)
set(fuzzyseg_OPENMP "@OpenMP_CXX_FOUND@")
if(fuzzyseg_OPENMP)
  find_dependency(OpenMP COMPONENTS CXX)
endif()
include("${CMAKE_CURRENT_LIST_DIR}/fuzzyseg-targets.cmake")
]])
write_basic_package_version_file(fuzzyseg-config-version.cmake COMPATIBILITY SameMinorVersion)
install(FILES ${PROJECT_BINARY_DIR}/fuzzyseg-config.cmake
              ${PROJECT_BINARY_DIR}/fuzzyseg-config-version.cmake
        DESTINATION ${package_folder})

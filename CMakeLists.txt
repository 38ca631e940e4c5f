cmake_minimum_required(VERSION 3.22)
project(Tussock VERSION 0.1.0 LANGUAGES CXX)

option(TUSSOCK_TESTS "Build the tests" ${PROJECT_IS_TOP_LEVEL})
option(TUSSOCK_BENCHMARKS "Build the benchmarks" ${PROJECT_IS_TOP_LEVEL})
option(TUSSOCK_INSTALL "Add the install rules" ${PROJECT_IS_TOP_LEVEL})
option(TUSSOCK_PYTHON "Build the Python module, which needs nanobind" OFF)
option(TUSSOCK_CUDA "Build the CUDA back end where nvcc is found" ON)

if(PROJECT_IS_TOP_LEVEL AND NOT CMAKE_BUILD_TYPE)
  set(CMAKE_BUILD_TYPE Release CACHE STRING "" FORCE)
endif()
set(CMAKE_CXX_STANDARD 20)
set(CMAKE_CXX_EXTENSIONS OFF)
set(CMAKE_POSITION_INDEPENDENT_CODE ON)
set(CMAKE_VISIBILITY_INLINES_HIDDEN ON)
set(CMAKE_RUNTIME_OUTPUT_DIRECTORY ${PROJECT_BINARY_DIR})

# A fused multiply-add would make results depend on the instruction set. The two -fno flags change no
# value; they let the compiler vectorise loops over the scalar mathematics in engine/src/core.
add_compile_options(
  "$<$<COMPILE_LANGUAGE:CXX>:-ffp-contract=off;-fno-trapping-math;-fno-math-errno;-Wall;-Wextra>")

# Uses the installed package if there is one, and otherwise fetches the pinned release.
include(FetchContent)
macro(tussock_dependency package version repository tag)
  find_package(${package} ${version} CONFIG QUIET)
  if(NOT ${package}_FOUND)
    FetchContent_Declare(${package} URL https://github.com/${repository}/archive/refs/tags/${tag}.tar.gz)
    FetchContent_MakeAvailable(${package})
  endif()
endmacro()

set(CMAKE_POLICY_DEFAULT_CMP0077 NEW)
set(FMT_INSTALL ${TUSSOCK_INSTALL})
set(HWY_ENABLE_INSTALL ${TUSSOCK_INSTALL})
set(HWY_ENABLE_TESTS OFF)
set(HWY_ENABLE_EXAMPLES OFF)
set(BENCHMARK_ENABLE_TESTING OFF)
find_package(OpenMP REQUIRED COMPONENTS CXX)
tussock_dependency(hwy 1.0.3 google/highway 1.2.0)
tussock_dependency(fmt 8 fmtlib/fmt 10.2.1)
tussock_dependency(nlohmann_json 3.10 nlohmann/json v3.11.3)
tussock_dependency(CLI11 2.1 CLIUtils/CLI11 v2.4.2)
if(NOT TARGET hwy::hwy)
  add_library(hwy::hwy ALIAS hwy)
  add_library(hwy::hwy_contrib ALIAS hwy_contrib)
endif()

find_package(Eigen3 3.4 CONFIG QUIET)
if(NOT Eigen3_FOUND)
  # Only the headers are wanted: Eigen's own project would add its tests and documentation to ours.
  FetchContent_Declare(Eigen3 URL https://gitlab.com/libeigen/eigen/-/archive/3.4.0/eigen-3.4.0.tar.gz
                       SOURCE_SUBDIR Eigen)
  FetchContent_MakeAvailable(Eigen3)
  add_library(Eigen3::Eigen INTERFACE IMPORTED)
  target_include_directories(Eigen3::Eigen INTERFACE ${eigen3_SOURCE_DIR})
endif()

add_subdirectory(engine)
add_subdirectory(cuda)
add_subdirectory(features)
add_subdirectory(smote)
add_subdirectory(apps)

if(TUSSOCK_TESTS)
  tussock_dependency(GTest 1.11 google/googletest v1.14.0)
  enable_testing()
  add_subdirectory(tests)
endif()
if(TUSSOCK_BENCHMARKS)
  tussock_dependency(benchmark 1.6 google/benchmark v1.8.5)
  add_subdirectory(bench)
endif()

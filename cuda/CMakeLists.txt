# The host's side is plain C++ and is always built, so that the emulator can run it without nvcc.
add_library(tussock_cuda STATIC
  src/arena.cpp
  src/backend.cpp
  src/boosting_plan.cpp
  src/boosting_session.cpp
  src/feature_stream.cpp
  src/forest.cpp
  src/lockstep.cpp
  src/open_cuda.cpp
  src/predict.cpp
)
add_library(Tussock::cuda ALIAS tussock_cuda)
target_include_directories(tussock_cuda PUBLIC $<BUILD_INTERFACE:${CMAKE_CURRENT_SOURCE_DIR}/include> PRIVATE src)
target_link_libraries(tussock_cuda PUBLIC Tussock::engine PRIVATE $<BUILD_INTERFACE:tussock_internals>)

if(TUSSOCK_CUDA)
  include(CheckLanguage)
  check_language(CUDA)
endif()
if(NOT TUSSOCK_CUDA OR NOT CMAKE_CUDA_COMPILER)
  message(STATUS "Tussock: building without CUDA")
  target_sources(tussock_cuda PRIVATE src/no_card.cpp)
  return()
endif()

if(NOT DEFINED CMAKE_CUDA_ARCHITECTURES AND NOT DEFINED ENV{CUDAARCHS})
  set(CMAKE_CUDA_ARCHITECTURES 75-real 86-real 89-real 90 CACHE STRING "The cards to compile kernels for")
endif()
enable_language(CUDA)
find_package(CUDAToolkit 12 REQUIRED)
set_target_properties(tussock_cuda PROPERTIES TUSSOCK_HAS_KERNELS ON)

# The kernels are a library of their own, so that targets which link ours need not enable the CUDA language.
add_library(tussock_kernels OBJECT src/kernels.cu)
target_include_directories(tussock_kernels PRIVATE src ../engine/src ../engine/include)
# CMake 3.25 does not know C++20 for CUDA.
set_property(TARGET tussock_kernels PROPERTY CUDA_STANDARD)
target_compile_options(tussock_kernels PRIVATE
  "$<$<COMPILE_LANGUAGE:CUDA>:-std=c++20;--expt-relaxed-constexpr;--threads=2;-Xptxas=--warn-on-spills>"
  # These give the CPU's bits. The last three are defaults, which an inherited --use_fast_math would change.
  "$<$<COMPILE_LANGUAGE:CUDA>:--fmad=false;--ftz=false;--prec-div=true;--prec-sqrt=true>")
target_sources(tussock_cuda PRIVATE src/card.cpp $<TARGET_OBJECTS:tussock_kernels>)
target_link_libraries(tussock_cuda PRIVATE CUDA::cudart_static)

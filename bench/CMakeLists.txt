# Lets the Python harness time Tussock in the same way as its peers.
add_library(tussock_bench_bridge MODULE bridge.cpp signal_bridge.cpp)
target_link_libraries(tussock_bench_bridge PRIVATE Tussock::pipeline tussock_internals)
set_target_properties(tussock_bench_bridge PROPERTIES LIBRARY_OUTPUT_DIRECTORY ${PROJECT_BINARY_DIR})

add_executable(tussock_microbench microbench.cpp)
target_include_directories(tussock_microbench PRIVATE ${PROJECT_SOURCE_DIR}/tests)
target_link_libraries(tussock_microbench PRIVATE Tussock::engine tussock_internals benchmark::benchmark)

get_target_property(has_kernels tussock_cuda TUSSOCK_HAS_KERNELS)
if(has_kernels)
  add_executable(tussock_gpu_bench gpu_bench.cpp)
  target_include_directories(tussock_gpu_bench PRIVATE ${PROJECT_SOURCE_DIR}/tests ${PROJECT_SOURCE_DIR}/cuda/src)
  target_link_libraries(tussock_gpu_bench PRIVATE Tussock::cuda tussock_internals)
endif()

# What the Python package does not offer: windows at two rates, and the time of each online decision.
add_library(tussock_signal_bridge MODULE signal_bridge.cpp)
target_link_libraries(tussock_signal_bridge PRIVATE Tussock::pipeline)

add_library(tussock_train_bridge MODULE train_bridge.cpp)
target_link_libraries(tussock_train_bridge PRIVATE Tussock::engine)

add_library(tussock_call_loop MODULE call_loop.cpp)
set_target_properties(tussock_call_loop tussock_signal_bridge tussock_train_bridge
  PROPERTIES LIBRARY_OUTPUT_DIRECTORY ${PROJECT_BINARY_DIR})

add_executable(tussock_microbench microbench.cpp)
target_include_directories(tussock_microbench PRIVATE ${PROJECT_SOURCE_DIR}/tests)
target_link_libraries(tussock_microbench PRIVATE Tussock::engine tussock_internals benchmark::benchmark)

add_executable(tussock_scaling scaling.cpp)
target_include_directories(tussock_scaling PRIVATE ${PROJECT_SOURCE_DIR}/tests)
target_link_libraries(tussock_scaling PRIVATE Tussock::engine tussock_internals)

get_target_property(has_kernels tussock_cuda TUSSOCK_HAS_KERNELS)
if(has_kernels)
  add_executable(tussock_gpu_bench gpu_bench.cpp)
  target_include_directories(tussock_gpu_bench PRIVATE ${PROJECT_SOURCE_DIR}/tests ${PROJECT_SOURCE_DIR}/cuda/src)
  target_link_libraries(tussock_gpu_bench PRIVATE Tussock::cuda tussock_internals)
endif()

# Lets the Python harness time Tussock in the same way as its peers.
add_library(tussock_bench_bridge MODULE bridge.cpp)
target_link_libraries(tussock_bench_bridge PRIVATE Tussock::engine Tussock::smote tussock_internals)
set_target_properties(tussock_bench_bridge PROPERTIES LIBRARY_OUTPUT_DIRECTORY ${PROJECT_BINARY_DIR})

add_executable(tussock_microbench microbench.cpp)
target_include_directories(tussock_microbench PRIVATE ${PROJECT_SOURCE_DIR}/tests)
target_link_libraries(tussock_microbench PRIVATE Tussock::engine tussock_internals benchmark::benchmark)

add_library(tussock_engine STATIC
  src/data/matrix.cpp
  src/data/task.cpp
  src/io/file.cpp
  src/parallel/parallel.cpp
  src/params/parameter_table.cpp
)
add_library(Tussock::engine ALIAS tussock_engine)
add_subdirectory(src/io/table)
target_compile_features(tussock_engine PUBLIC cxx_std_20)
target_include_directories(tussock_engine PUBLIC $<BUILD_INTERFACE:${CMAKE_CURRENT_SOURCE_DIR}/include>)
target_link_libraries(tussock_engine
  PRIVATE $<BUILD_INTERFACE:tussock_internals> OpenMP::OpenMP_CXX hwy::hwy_contrib nlohmann_json::nlohmann_json)

# The headers under src/, for the project's other libraries, tests and benchmarks.
add_library(tussock_internals INTERFACE)
target_include_directories(tussock_internals INTERFACE src)
target_link_libraries(tussock_internals INTERFACE fmt::fmt hwy::hwy)
# Every CPU that has SSSE3 but not SSE4 is served by the portable target, which shortens the build.
target_compile_definitions(tussock_internals INTERFACE HWY_DISABLED_TARGETS=HWY_SSSE3)

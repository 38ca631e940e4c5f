add_library(tussock_engine STATIC
  src/cpu/boosting_session.cpp
  src/cpu/branch.cpp
  src/cpu/cart_splitter.cpp
  src/cpu/category_levels.cpp
  src/cpu/category_scan.cpp
  src/cpu/cpu_backend.cpp
  src/cpu/few_rows.cpp
  src/cpu/forest.cpp
  src/cpu/gradients.cpp
  src/cpu/grower.cpp
  src/cpu/histogram.cpp
  src/cpu/node_entries.cpp
  src/cpu/panels.cpp
  src/cpu/partition.cpp
  src/cpu/scan.cpp
  src/cpu/sparse_blocks.cpp
  src/cpu/split_finder.cpp
  src/data/bin_store.cpp
  src/data/code_search.cpp
  src/data/coded_columns.cpp
  src/data/cuts.cpp
  src/data/float_rows.cpp
  src/data/matrix.cpp
  src/data/sparse.cpp
  src/data/task.cpp
  src/data/units.cpp
  src/data/value_counts.cpp
  src/io/file.cpp
  src/io/model_file.cpp
  src/model.cpp
  src/model/ensemble.cpp
  src/model/validate.cpp
  src/parallel/collective.cpp
  src/parallel/parallel.cpp
  src/params/parameter_table.cpp
  src/params/quantiles.cpp
  src/params/spelling.cpp
  src/predict/complete_trees.cpp
  src/predict/importance.cpp
  src/predict/leaf_router.cpp
  src/predict/link_block.cpp
  src/predict/predict.cpp
  src/predict/routed_trees.cpp
  src/predict/shap.cpp
  src/predict/shap_tree.cpp
  src/predict/walked_trees.cpp
  src/train.cpp
  src/train/assemble_tree.cpp
  src/train/bagging.cpp
  src/train/boosting.cpp
  src/train/boosting_job.cpp
  src/train/cart_builder.cpp
  src/train/checkpoint.cpp
  src/train/class_factors.cpp
  src/train/coded_scores.cpp
  src/train/constraints.cpp
  src/train/forest.cpp
  src/train/lambda_mart.cpp
  src/train/objective.cpp
  src/train/order_metrics.cpp
  src/train/problem.cpp
  src/train/validation.cpp
  src/train/whole_data.cpp
)
add_library(Tussock::engine ALIAS tussock_engine)
add_subdirectory(src/io/interchange)
add_subdirectory(src/io/table)
target_compile_features(tussock_engine PUBLIC cxx_std_20)
target_include_directories(tussock_engine PUBLIC $<BUILD_INTERFACE:${CMAKE_CURRENT_SOURCE_DIR}/include>)
target_link_libraries(tussock_engine
  PRIVATE $<BUILD_INTERFACE:tussock_internals> OpenMP::OpenMP_CXX hwy::hwy_contrib $<BUILD_INTERFACE:nlohmann_json::nlohmann_json>)

if(TUSSOCK_MPI)
  set(MPI_CXX_SKIP_MPICXX ON)
  find_package(MPI 3 QUIET COMPONENTS CXX)
endif()
if(TUSSOCK_MPI AND MPI_CXX_FOUND)
  add_library(tussock_mpi MODULE src/parallel/mpi_module.cpp)
  set_target_properties(tussock_mpi PROPERTIES LIBRARY_OUTPUT_DIRECTORY ${PROJECT_BINARY_DIR})
  target_include_directories(tussock_mpi PRIVATE include)
  target_link_libraries(tussock_mpi PRIVATE MPI::MPI_CXX)
endif()

# The headers under src/, for the project's other libraries, tests and benchmarks.
add_library(tussock_internals INTERFACE)
target_include_directories(tussock_internals INTERFACE src)
target_link_libraries(tussock_internals INTERFACE fmt::fmt hwy::hwy)
# Every CPU that has SSSE3 but not SSE4 is served by the portable target, which shortens the build.
set(disabled_targets HWY_SSSE3)
if(CMAKE_SYSTEM_PROCESSOR MATCHES "aarch64|arm64")
  # The kernels keep vectors in arrays, which SVE's cannot be. Every such CPU has NEON too.
  set(disabled_targets "(HWY_SVE+HWY_SVE2+HWY_SVE_256+HWY_SVE2_128)")
endif()
target_compile_definitions(tussock_internals INTERFACE HWY_DISABLED_TARGETS=${disabled_targets})

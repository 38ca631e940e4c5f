add_library(tussock_pipeline STATIC
  src/adaptive.cpp
  src/csv_output.cpp
  src/device.cpp
  src/evaluate.cpp
  src/examples.cpp
  src/fit.cpp
  src/inspect.cpp
  src/json.cpp
  src/online.cpp
  src/recipe.cpp
  src/replay.cpp
  src/report.cpp
  src/scores.cpp
  src/signal_examples.cpp
  src/simulate.cpp
  src/slices.cpp
  src/split.cpp
  src/text_table.cpp
  src/z_scores.cpp
)
add_subdirectory(src/page)
add_subdirectory(src/survey)
add_subdirectory(src/tune)
add_library(Tussock::pipeline ALIAS tussock_pipeline)
target_include_directories(tussock_pipeline PUBLIC $<BUILD_INTERFACE:${CMAKE_CURRENT_SOURCE_DIR}/include>)
target_link_libraries(tussock_pipeline
  PUBLIC Tussock::engine Tussock::cuda Tussock::features Tussock::smote
  PRIVATE $<BUILD_INTERFACE:tussock_internals> $<BUILD_INTERFACE:nlohmann_json::nlohmann_json>)

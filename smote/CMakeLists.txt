add_library(tussock_smote STATIC
  src/box_tree.cpp
  src/column_statistics.cpp
  src/kernels.cpp
  src/neighbors.cpp
  src/pair_screen.cpp
  src/search_space.cpp
  src/smote.cpp
)
add_library(Tussock::smote ALIAS tussock_smote)
target_include_directories(tussock_smote PUBLIC $<BUILD_INTERFACE:${CMAKE_CURRENT_SOURCE_DIR}/include> PRIVATE src)
target_link_libraries(tussock_smote
  PUBLIC Tussock::engine
  PRIVATE $<BUILD_INTERFACE:tussock_internals> $<BUILD_INTERFACE:Eigen3::Eigen>)

add_library(tussock_c SHARED src/boundary.cpp src/explain.cpp src/model.cpp src/online.cpp src/options.cpp)
add_library(Tussock::c ALIAS tussock_c)
target_include_directories(tussock_c PUBLIC $<BUILD_INTERFACE:${CMAKE_CURRENT_SOURCE_DIR}/include>)
target_compile_definitions(tussock_c PRIVATE TUSSOCK_VERSION="${PROJECT_VERSION}")
target_link_libraries(tussock_c PRIVATE Tussock::pipeline tussock_internals)
target_link_options(tussock_c PRIVATE LINKER:--version-script=${CMAKE_CURRENT_SOURCE_DIR}/exports.map)
set_target_properties(tussock_c PROPERTIES
  OUTPUT_NAME tussock
  VERSION ${PROJECT_VERSION}
  SOVERSION ${PROJECT_VERSION_MAJOR}
  LIBRARY_OUTPUT_DIRECTORY ${PROJECT_BINARY_DIR}
  LINK_DEPENDS ${CMAKE_CURRENT_SOURCE_DIR}/exports.map)

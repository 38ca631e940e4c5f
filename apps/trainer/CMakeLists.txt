file(GLOB sources CONFIGURE_DEPENDS *.cpp)
add_executable(tussock_trainer ${sources})
set_target_properties(tussock_trainer PROPERTIES OUTPUT_NAME tussock)
target_link_libraries(tussock_trainer PRIVATE Tussock::pipeline tussock_internals CLI11::CLI11 ${CMAKE_DL_LIBS})
# See quick_start.cpp.
find_library(TUSSOCK_STATIC_GOMP libgomp.a HINTS ${CMAKE_CXX_IMPLICIT_LINK_DIRECTORIES})
if(TUSSOCK_STATIC_GOMP AND "gomp" IN_LIST OpenMP_CXX_LIB_NAMES)
  target_link_options(tussock_trainer PRIVATE LINKER:--whole-archive,${TUSSOCK_STATIC_GOMP},--no-whole-archive,--as-needed)
endif()
if(TARGET tussock_mpi)
  include(GNUInstallDirs)
  add_dependencies(tussock_trainer tussock_mpi)
  set_target_properties(tussock_trainer PROPERTIES BUILD_RPATH $ORIGIN INSTALL_RPATH $ORIGIN/../${CMAKE_INSTALL_LIBDIR})
endif()
# Arguments are parsed once, so optimising CLI11 further only lengthens the build.
set_source_files_properties(arguments.cpp PROPERTIES
  COMPILE_OPTIONS -O1
  COMPILE_DEFINITIONS TUSSOCK_VERSION="${PROJECT_VERSION}")

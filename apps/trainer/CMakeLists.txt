add_executable(tussock_trainer arguments.cpp classify.cpp commands.cpp demo.cpp export.cpp inspect.cpp main.cpp output.cpp parameters.cpp terminal.cpp)
set_target_properties(tussock_trainer PROPERTIES OUTPUT_NAME tussock)
target_link_libraries(tussock_trainer PRIVATE Tussock::pipeline tussock_internals CLI11::CLI11)
# Arguments are parsed once, so optimising CLI11 further only lengthens the build.
set_source_files_properties(arguments.cpp PROPERTIES
  COMPILE_OPTIONS -O1
  COMPILE_DEFINITIONS TUSSOCK_VERSION="${PROJECT_VERSION}")

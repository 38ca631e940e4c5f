# Python 3.12 and later share one binary. CMake knows that component from 3.26, and so does scikit-build-core.
find_package(Python 3.11 REQUIRED COMPONENTS Interpreter Development.Module ${SKBUILD_SABI_COMPONENT})
execute_process(COMMAND ${Python_EXECUTABLE} -m nanobind --cmake_dir
  OUTPUT_VARIABLE nanobind_ROOT OUTPUT_STRIP_TRAILING_WHITESPACE COMMAND_ERROR_IS_FATAL ANY)
find_package(nanobind CONFIG REQUIRED)

# Symbols are kept for profilers. Making a wheel strips them.
nanobind_add_module(tussock_python STABLE_ABI NOSTRIP NB_SUPPRESS_WARNINGS
  src/arrays.cpp src/explain.cpp src/model.cpp src/module.cpp src/signals.cpp src/training.cpp)
target_link_libraries(tussock_python PRIVATE Tussock::pipeline tussock_internals)
target_compile_definitions(tussock_python PRIVATE TUSSOCK_VERSION="${PROJECT_VERSION}")
# Another package in the process may carry its own Highway or fmt.
target_link_options(tussock_python PRIVATE LINKER:--exclude-libs,ALL)

# With build/python on PYTHONPATH, the package runs straight from this build and these sources.
set(package ${PROJECT_BINARY_DIR}/python/tussock)
set_target_properties(tussock_python PROPERTIES OUTPUT_NAME _core LIBRARY_OUTPUT_DIRECTORY ${package})
file(MAKE_DIRECTORY ${package})
file(GLOB modules CONFIGURE_DEPENDS RELATIVE ${CMAKE_CURRENT_SOURCE_DIR}/tussock tussock/*.py)
foreach(module IN LISTS modules)
  file(CREATE_LINK ${CMAKE_CURRENT_SOURCE_DIR}/tussock/${module} ${package}/${module} SYMBOLIC)
endforeach()

if(SKBUILD)
  install(TARGETS tussock_python LIBRARY DESTINATION tussock COMPONENT wheel)
  install(TARGETS tussock_trainer RUNTIME DESTINATION ${SKBUILD_SCRIPTS_DIR} COMPONENT wheel)
endif()

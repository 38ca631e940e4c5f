# Every build compiles the targets, so that they keep up with the library. Only the fuzz preset can link them.
foreach(name table model online)
  add_library(${name}_target OBJECT ${name}_fuzzer.cpp)
  target_include_directories(${name}_target PRIVATE ..)
  target_compile_definitions(${name}_target PRIVATE TUSSOCK_SOURCE_DIR="${PROJECT_SOURCE_DIR}")
  target_compile_options(${name}_target PRIVATE -O1)
  target_link_libraries(${name}_target PUBLIC Tussock::pipeline)
  if(CMAKE_CXX_FLAGS MATCHES "fuzzer-no-link")
    add_executable(${name}_fuzzer)
    target_link_libraries(${name}_fuzzer PRIVATE ${name}_target)
    target_link_options(${name}_fuzzer PRIVATE -fsanitize=fuzzer)
  endif()
endforeach()

# Clang takes many minutes to instrument the unrolled Fourier transforms. The sanitize preset covers them.
if(CMAKE_CXX_FLAGS MATCHES "fuzzer-no-link")
  set(recipes ${PROJECT_SOURCE_DIR}/features/src/recipes)
  set_source_files_properties(${recipes}/periodogram.cpp ${recipes}/vibration.cpp
    TARGET_DIRECTORY tussock_features PROPERTIES COMPILE_OPTIONS -fno-sanitize=all)
endif()

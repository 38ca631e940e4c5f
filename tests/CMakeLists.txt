include(GoogleTest)

add_library(tussock_test_support INTERFACE)
target_include_directories(tussock_test_support INTERFACE ${CMAKE_CURRENT_SOURCE_DIR})
target_compile_definitions(tussock_test_support INTERFACE TUSSOCK_SOURCE_DIR="${PROJECT_SOURCE_DIR}")
target_link_libraries(tussock_test_support INTERFACE Tussock::engine tussock_internals GTest::gmock GTest::gtest_main)

# tussock_test(NAME SOURCES ... [LIBRARIES ...]) builds the suite NAME_tests.
function(tussock_test name)
  cmake_parse_arguments(PARSE_ARGV 1 arg "" "" "SOURCES;LIBRARIES")
  add_executable(${name}_tests ${arg_SOURCES})
  target_link_libraries(${name}_tests PRIVATE tussock_test_support ${arg_LIBRARIES})
  # Test bodies are large and run once, so optimising them further only lengthens the build.
  target_compile_options(${name}_tests PRIVATE -O1)
  gtest_discover_tests(${name}_tests DISCOVERY_TIMEOUT 60)
endfunction()

add_subdirectory(engine)
add_subdirectory(table)
add_subdirectory(cuda)
add_subdirectory(features)
add_subdirectory(smote)
add_subdirectory(pipeline)
add_subdirectory(c)
add_subdirectory(portability)
add_subdirectory(fuzz)

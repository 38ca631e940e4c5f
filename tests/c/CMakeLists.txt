tussock_test(c SOURCES c_api_test.cpp LIBRARIES Tussock::c Tussock::pipeline)

foreach(example IN ITEMS example_c example_cpp)
  add_test(NAME ${example} COMMAND ${example})
  set_tests_properties(${example} PROPERTIES PASS_REGULAR_EXPRESSION "^gravel\n$")
endforeach()

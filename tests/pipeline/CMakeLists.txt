tussock_test(pipeline
  SOURCES evaluate_test.cpp online_test.cpp page_test.cpp split_test.cpp ../support/allocations.cpp
  LIBRARIES Tussock::pipeline)

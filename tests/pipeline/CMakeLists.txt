tussock_test(pipeline SOURCES evaluate_test.cpp split_test.cpp LIBRARIES Tussock::pipeline)

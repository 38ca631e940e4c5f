tussock_test(smote SOURCES neighbors_test.cpp smote_test.cpp LIBRARIES Tussock::smote)

tussock_test(table SOURCES table_data_test.cpp table_forms_test.cpp table_values_test.cpp)

# What every back end must do. The CUDA test programs link it too.
add_library(tussock_backend_suite OBJECT boosting_cases_test.cpp control_cases_test.cpp forest_cases_test.cpp ../support/random_jobs.cpp)
target_link_libraries(tussock_backend_suite PUBLIC tussock_test_support)
target_compile_options(tussock_backend_suite PRIVATE -O1)

tussock_test(engine
  SOURCES core_test.cpp cuts_test.cpp determinism_test.cpp input_test.cpp model_test.cpp parallel_test.cpp reference_test.cpp
          interchange_test.cpp objectives_test.cpp predict_test.cpp processes_test.cpp scan_test.cpp
          ../support/allocations.cpp ../support/reference_booster.cpp
  LIBRARIES tussock_backend_suite)

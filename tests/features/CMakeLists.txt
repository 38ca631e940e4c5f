tussock_test(features
  SOURCES overlap_test.cpp recording_test.cpp statistics_test.cpp windows_test.cpp
  LIBRARIES Tussock::features)

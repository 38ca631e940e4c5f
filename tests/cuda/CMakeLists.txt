add_library(tussock_device_suite OBJECT same_bytes_test.cpp)
target_include_directories(tussock_device_suite PUBLIC ${PROJECT_SOURCE_DIR}/cuda/src)
target_link_libraries(tussock_device_suite PUBLIC tussock_test_support Tussock::cuda)
target_compile_options(tussock_device_suite PRIVATE -O1)

tussock_test(card SOURCES card_test.cpp LIBRARIES tussock_device_suite tussock_backend_suite)

find_package(Boost CONFIG QUIET COMPONENTS context)
if(NOT Boost_FOUND)
  message(WARNING "Boost.Context is missing, so the CUDA kernels will not be tested under emulation")
  return()
endif()
add_library(tussock_emulator STATIC emulated_block.cpp emulator.cpp)
target_include_directories(tussock_emulator PUBLIC ${PROJECT_SOURCE_DIR}/cuda/src)
target_link_libraries(tussock_emulator PUBLIC tussock_test_support Tussock::cuda PRIVATE Boost::context)
tussock_test(emulated SOURCES emulated_test.cpp emulated_processes_test.cpp
  LIBRARIES tussock_emulator tussock_device_suite tussock_backend_suite)

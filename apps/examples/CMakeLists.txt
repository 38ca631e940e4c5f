# A project of its own, as a user's would be. Copy this folder to start one.
cmake_minimum_required(VERSION 3.22)
project(TussockExamples LANGUAGES C CXX)

if(NOT TARGET Tussock::engine)
  find_package(Tussock 0.1 REQUIRED)
endif()

add_executable(example_cpp example.cpp)
target_link_libraries(example_cpp PRIVATE Tussock::engine)

add_executable(example_c example.c)
target_link_libraries(example_c PRIVATE Tussock::c)

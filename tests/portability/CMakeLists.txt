# Small programs that need only the engine, so that the builds for other targets stay short.
add_executable(print_models print_models.cpp)
target_link_libraries(print_models PRIVATE Tussock::engine)

add_executable(shared_model shared_model.cpp)
target_include_directories(shared_model PRIVATE ..)
target_link_libraries(shared_model PRIVATE Tussock::engine)

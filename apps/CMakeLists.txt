add_subdirectory(pipeline)
add_subdirectory(trainer)

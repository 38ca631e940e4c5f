add_subdirectory(pipeline)

target_sources(tussock_pipeline PRIVATE halving.cpp search_space.cpp trial.cpp tune.cpp)

target_sources(tussock_engine PRIVATE c_source.cpp export.cpp xgboost_objective.cpp xgboost_reader.cpp xgboost_writer.cpp)

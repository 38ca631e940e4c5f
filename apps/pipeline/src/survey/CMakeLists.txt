target_sources(tussock_pipeline PRIVATE signal_survey.cpp survey.cpp survey_text.cpp table_survey.cpp)

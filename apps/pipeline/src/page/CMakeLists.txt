target_sources(tussock_pipeline PRIVATE
  amount_sections.cpp
  charts.cpp
  class_sections.cpp
  diagnose.cpp
  markup.cpp
  model_sections.cpp
  page.cpp
  signal_sections.cpp
  summary.cpp
)

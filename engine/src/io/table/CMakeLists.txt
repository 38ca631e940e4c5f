target_sources(tussock_engine PRIVATE
  cells.cpp
  chunks.cpp
  column_roles.cpp
  csv_writer.cpp
  dictionary.cpp
  header.cpp
  layout.cpp
  libsvm.cpp
  read_plan.cpp
  read_rows.cpp
  scanner.cpp
  separator.cpp
  source.cpp
  table_data.cpp
  table_file.cpp
)

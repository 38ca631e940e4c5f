// Lets Python time the C++ calls that train and that read a table.
#include <sstream>

#include "tussock/table_data.h"

/// `settings` holds names and values, with spaces between.
extern "C" void train_dense(const float* features, std::size_t rows, std::size_t columns, const float* labels,
                            const char* settings) {
  tussock::Params params;
  std::istringstream words(settings);
  for (std::string name, value; words >> name >> value;) set_parameter(params, name, value);
  tussock::train({{features, rows, columns}, {labels, rows}}, params);
}

extern "C" void read_table(const char* path, int threads) {
  tussock::read_training_data(tussock::TableFile(path, {.threads = threads}));
}

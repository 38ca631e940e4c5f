// Lets the sweep time tussock::train() itself, on arrays that Python has made.
#include <sstream>

#include "tussock/train.h"

/// `settings` holds names and values, with spaces between.
extern "C" void train_dense(const float* features, std::size_t rows, std::size_t columns, const float* labels,
                            const char* settings) {
  tussock::Params params;
  std::istringstream words(settings);
  for (std::string name, value; words >> name >> value;) set_parameter(params, name, value);
  tussock::train({{features, rows, columns}, {labels, rows}}, params);
}

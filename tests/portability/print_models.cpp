// Trains on a table with each learner and loss, and prints the models and their predictions, byte for byte.
#include <iostream>

#include "tussock/table_data.h"

int main(int count, char** arguments) try {
  using namespace tussock;
  if (count != 2) throw Error(Error::Kind::usage, "usage: print_models TABLE");
  const TableFile file(arguments[1], {});
  for (const char* label : {"amount", "binary", "class"}) {
    const TableData data = read_training_data(file, {.label = label, .weight = "weight"});
    for (const Params& params : {Params{.n_estimators = 8, .subsample = 0.8, .colsample_bynode = 0.7},
                                 Params{.learner = Learner::forest, .n_estimators = 4}}) {
      const Model model = train(data.dataset(), params, {.schema = data.schema});
      std::cout << model.serialize(ModelFormat::binary) << std::hexfloat;
      for (const float value : model.predict(data.features).values) std::cout << value << ' ';
    }
  }
} catch (const std::exception& error) {
  std::cerr << error.what() << '\n';
  return 1;
}

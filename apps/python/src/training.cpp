#include <nanobind/stl/pair.h>

#include <deque>

#include "arrays.h"
#include "tussock/device.h"
#include "tussock/smote.h"
#include "tussock/train.h"

namespace tussock::python {
namespace {

using Names = std::vector<std::string>;
using Features = std::vector<std::pair<std::string, Names>>;

Params parse(const ParameterList& parameters) {
  Params params;
  for (const auto& [name, value] : parameters) set_parameter(params, name, value);
  return params;
}

Schema make_schema(const Features& features, const Names& classes) {
  Schema schema{.classes = classes};
  for (const auto& [name, categories] : features) schema.features.push_back({name, categories});
  return schema;
}

/// `arrays` is features, labels and weights or None.
Dataset borrow_dataset(nb::handle arrays, std::deque<Borrowed>& held) {
  Dataset data{held.emplace_back(arrays[0]).matrix(), held.emplace_back(arrays[1]).values<const float>()};
  if (!arrays[2].is_none()) data.weights = held.emplace_back(arrays[2]).values<const float>();
  return data;
}

/// Entering Python also runs its signal handlers, which is how Ctrl-C arrives.
bool report(const nb::callable& callback, const Progress& progress) {
  const nb::gil_scoped_acquire locked;
  try {
    callback(progress.done, progress.metric,
             std::vector(progress.validation.begin(), progress.validation.end()));
    return true;
  } catch (nb::python_error& error) {
    error.restore();
    return false;
  }
}

nb::tuple train_model(const nb::tuple& training, const nb::list& validation, const Features& features,
                      const Names& classes, const ParameterList& parameters, bool wants_out_of_bag,
                      const nb::callable& on_progress) {
  const Params params = parse(parameters);
  const auto backend = open_backend(params.device);
  std::deque<Borrowed> held;
  const Dataset data = borrow_dataset(training, held);
  Matrix out_of_bag;
  TrainOptions options{.schema = make_schema(features, classes),
                       .on_progress = [&](const Progress& progress) { return report(on_progress, progress); },
                       .backend = backend.get(),
                       .out_of_bag = wants_out_of_bag ? &out_of_bag : nullptr};
  for (const nb::handle arrays : validation) options.validation.push_back(borrow_dataset(arrays, held));
  const Model model = [&] {
    const nb::gil_scoped_release unlocked;
    return train(data, params, options);
  }();
  return nb::make_tuple(Model(model), to_array(out_of_bag));
}

nb::object oversample(const nb::tuple& arrays, const Features& features, const Names& classes,
                      const ParameterList& parameters, int k_neighbors, double ratio, bool standardize,
                      nb::handle room) {
  const Params params = parse(parameters);
  std::deque<Borrowed> held;
  const Dataset data = borrow_dataset(arrays, held);
  const std::span<float> new_rows = held.emplace_back(room).values<float>();
  SyntheticRows made;
  run_unlocked([&](const NoteSink& notes) {
    made = smote(data.features, data.labels, make_schema(features, classes),
                 {k_neighbors, ratio, standardize, params.seed, params.threads, new_rows}, notes);
  });
  return to_array({made.labels.size(), 1, made.labels});
}

nb::list describe_parameters() {
  nb::list rows;
  for (const ParameterInfo& row : parameter_table()) {
    rows.append(nb::make_tuple(row.name, row.aliases, row.accepted, row.default_value, row.help));
  }
  return rows;
}

}  // namespace

void bind_training(nb::module_& module) {
  module.def("parameter_table", describe_parameters);
  module.def("list_parameters", [](const ParameterList& given) { return list_parameters(parse(given)); });
  module.def("nearest_word",
             [](std::string_view word, const Names& known) { return nearest_word(word, known); });
  module.def("train", train_model);
  module.def("smote", oversample);
}

}  // namespace tussock::python

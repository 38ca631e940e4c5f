#include "tussock/explain.h"

#include <nanobind/stl/optional.h>

#include "arrays.h"

namespace tussock::python {
namespace {

nb::object shap(const Model& model, nb::handle array, std::optional<int> threads) {
  const Borrowed input(array);
  const MatrixView features = input.matrix();
  Matrix values;
  run_unlocked([&](const NoteSink&) { values = shap_values(model, features, threads.value_or(0)); });
  return to_array(values);
}

/// As bytes, for NumPy to read as uint32.
nb::bytes leaves(const Model& model, nb::handle array, std::optional<int> threads) {
  const Borrowed input(array);
  const MatrixView features = input.matrix();
  std::vector<std::uint32_t> found;
  run_unlocked([&](const NoteSink&) { found = model.leaves(features, {.threads = threads.value_or(0)}); });
  return nb::bytes(found.data(), found.size() * sizeof(std::uint32_t));
}

std::vector<double> permuted(const Model& model, const nb::tuple& arrays, int repeats, std::int64_t seed,
                             std::optional<int> threads) {
  std::deque<Borrowed> held;
  const Dataset data = borrow_dataset(arrays, held);
  const Unlocked unlocked;
  return permutation_importances(model, data, {repeats, seed, threads.value_or(0)});
}

}  // namespace

void bind_explanations(nb::module_& module) {
  module.def("shap_values", shap, nb::arg(), nb::arg(), nb::arg().none());
  module.def("leaves", leaves, nb::arg(), nb::arg(), nb::arg().none());
  module.def("importances", [](const Model& model, std::string_view kind) {
    return feature_importances(model, 0, parse_importance(kind));
  });
  module.def("permutation_importances", permuted, nb::arg(), nb::arg(), nb::arg(), nb::arg(),
             nb::arg().none());
}

}  // namespace tussock::python

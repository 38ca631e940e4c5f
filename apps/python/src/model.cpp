#include <nanobind/stl/filesystem.h>
#include <nanobind/stl/optional.h>
#include <nanobind/stl/pair.h>

#include "arrays.h"
#include "data/feature_names.h"
#include "fail.h"
#include "tussock/device.h"
#include "tussock/export.h"
#include "tussock/file.h"

namespace tussock::python {
namespace {

using Path = std::filesystem::path;

/// Few enough that Ctrl-C is seen promptly, and enough that every thread has work.
constexpr std::size_t kRowsBetweenSignals = 1 << 18;

void predict_batch(const Model& model, MatrixView features, std::span<float> predictions,
                   PredictOptions options, std::string_view device) {
  const auto backend = open_backend(device);
  options.backend = backend.get();
  const std::size_t width = model.prediction_width(options);
  const std::span<const float> margins = options.base_margins;
  if (margins.size() % features.rows != 0)
    fail_data("X has {} rows, but there are {} base margins", features.rows, margins.size());
  const std::size_t margins_per_row = margins.size() / features.rows;
  for (std::size_t first = 0; first < features.rows; first += kRowsBetweenSignals) {
    if (PyErr_CheckSignals() != 0) throw nb::python_error();
    const std::size_t rows = std::min(kRowsBetweenSignals, features.rows - first);
    options.base_margins = margins.subspan(first * margins_per_row, rows * margins_per_row);
    const Unlocked unlocked;
    model.predict_into(features.slice(first, rows), predictions.subspan(first * width, rows * width),
                       options);
  }
}

/// None unless the array can be read as it is. Trying it first keeps Python's checks off the usual path.
nb::object predict(const Model& model, nb::handle array, std::optional<int> threads, std::string_view device,
                   bool margins, nb::handle base_margins) {
  const Borrowed input(array);
  const std::optional<MatrixView> features = input.readable_matrix();
  if (!features || features->rows == 0 || features->columns != model.schema().features.size())
    return nb::none();
  PredictOptions options{.threads = threads.value_or(0), .margins = margins};
  std::optional<Borrowed> given_margins;
  if (!base_margins.is_none())
    options.base_margins = given_margins.emplace(base_margins).values<const float>();
  const std::size_t width = model.prediction_width(options);
  nb::object result =
      new_array(width == 1 ? nb::object(nb::int_(features->rows)) : nb::make_tuple(features->rows, width));
  const Borrowed output(result);
  if (features->rows > 1 || device != "cpu" || features->data.on_device || features->is_sparse() || margins ||
      given_margins) {
    predict_batch(model, *features, output.values<float>(), options, device);
    return result;
  }
  // One row takes less time than handing the interpreter's lock over and back.
  thread_local std::vector<float> row;
  row.resize(features->columns);
  copy_rows(*features, row.data());
  model.predict_row(row, output.values<float>());
  return result;
}

nb::bytes to_bytes(const Model& model) {
  const std::string bytes = model.serialize(ModelFormat::binary);
  return nb::bytes(bytes.data(), bytes.size());
}

nb::tuple describe_tree(const Tree& tree) {
  nb::list nodes;
  for (const Node& node : tree.nodes) {
    nodes.append(
        nb::make_tuple(node.left, node.index(), node.value, node.missing_left(), node.is_categorical()));
  }
  return nb::make_tuple(nodes, tree.output, tree.leaf_vectors, tree.category_sets);
}

nb::tuple describe_for_export(const Model& model) {
  run_unlocked([&](const NoteSink& notes) { ensemble_to_export(model, notes); });
  const Ensemble& ensemble = ensemble_to_export(model);
  nb::list trees;
  for (const Tree& tree : ensemble.trees) trees.append(describe_tree(tree));
  return nb::make_tuple(ensemble.base_scores, trees);
}

std::vector<std::pair<std::string, std::vector<std::string>>> list_features(const Model& model) {
  std::vector<std::pair<std::string, std::vector<std::string>>> features;
  for (const auto& [name, categories] : model.schema().features) features.emplace_back(name, categories);
  return features;
}

void write_file(const Path& path, const nb::bytes& bytes) {
  FileWriter file(path);
  file.write({bytes.c_str(), bytes.size()});
  file.commit();
}

}  // namespace

void bind_model(nb::module_& module) {
  const nb::call_guard<Unlocked> unlocked;
  nb::enum_<Link>(module, "Link")
      .value("identity", Link::identity)
      .value("logistic", Link::logistic)
      .value("softmax", Link::softmax)
      .value("exponential", Link::exponential)
      .value("average", Link::average);
  nb::class_<Model>(module, "Model")
      .def_static("load", &Model::load, unlocked)
      .def("save", &Model::save, unlocked)
      .def("export",
           [](const Model& model, const Path& path, std::string_view format) {
             run_unlocked([&](const NoteSink& notes) {
               export_to_file(model, parse_export_format(format), path, notes);
             });
           })
      .def("describe_for_export", describe_for_export)
      .def("predict", predict, nb::arg(), nb::arg().none(), nb::arg(), nb::arg(), nb::arg().none())
      .def("take_rounds", &Model::rounds)
      .def_prop_ro("rounds", [](const Model& model) { return model.ensembles().front().rounds(); })
      .def_prop_ro("features", list_features)
      .def_prop_ro("has_default_names", [](const Model& model) { return has_default_names(model.schema()); })
      .def_prop_ro("classes", [](const Model& model) { return model.schema().classes; })
      .def_prop_ro("ensembles", [](const Model& model) { return model.ensembles().size(); })
      .def_prop_ro("link", [](const Model& model) { return model.ensembles().front().link; })
      .def_prop_ro("parameters", [](const Model& model) { return model.ensembles().front().parameters; })
      .def("__getstate__", to_bytes)
      .def("__setstate__", [](Model& model, const nb::bytes& bytes) {
        new (&model) Model(Model::deserialize({bytes.c_str(), bytes.size()}));
      });
  module.def("write_file", write_file);
}

}  // namespace tussock::python

#include <nanobind/stl/filesystem.h>
#include <nanobind/stl/pair.h>

#include <deque>

#include "arrays.h"
#include "tussock/device.h"
#include "tussock/fit.h"
#include "tussock/metrics.h"
#include "tussock/smote.h"
#include "tussock/spelling.h"
#include "tussock/train.h"

namespace tussock::python {
namespace {

using Names = std::vector<std::string>;
using Features = std::vector<std::pair<std::string, Names>>;

Schema make_schema(const Features& features, const Names& classes) {
  Schema schema{.classes = classes};
  for (const auto& [name, categories] : features) schema.features.push_back({name, categories});
  return schema;
}

/// Reads what a tussock._base.Control asks for. Its callbacks enter Python on the training thread.
void apply_control(nb::handle control, TrainOptions& options) {
  const auto labels_of = [](const Dataset& rows) {
    return to_array({rows.labels.data(), rows.features.rows, rows.targets()});
  };
  options.start_from = nb::cast<const Model*>(control.attr("start"));
  if (!control.attr("checkpoint").is_none())
    options.checkpoint = nb::cast<std::filesystem::path>(control.attr("checkpoint"));
  nb::try_cast(control.attr("checkpoint_seconds"), options.checkpoint_seconds);
  if (!control.attr("objective").is_none()) {
    options.objective = [=](const Dataset& rows, MatrixView margins, std::span<float> gradients,
                            std::span<float> hessians) {
      Unlocked::reenter([&] {
        const nb::object derivatives = control.attr("objective")(labels_of(rows), to_array(margins));
        std::ranges::copy(Borrowed(derivatives[0]).values<const float>(), gradients.begin());
        std::ranges::copy(Borrowed(derivatives[1]).values<const float>(), hessians.begin());
      });
    };
  }
  if (control.attr("metric").is_none()) return;
  const auto measure = [=](const Dataset& rows, MatrixView margins) {
    return Unlocked::reenter(
        [&] { return nb::cast<double>(control.attr("metric")(labels_of(rows), to_array(margins))); });
  };
  options.metric = {nb::cast<std::string>(control.attr("metric_name")), measure,
                    nb::cast<bool>(control.attr("metric_is_score"))};
}

/// Entering Python also runs its signal handlers, which is how Ctrl-C arrives.
bool report(const nb::callable& callback, const Progress& progress) {
  return Unlocked::reenter([&] {
    try {
      callback(progress.done, progress.metric,
               std::vector(progress.validation.begin(), progress.validation.end()));
      return true;
    } catch (nb::python_error& error) {
      error.restore();
      return false;
    }
  });
}

nb::tuple train_model(const nb::tuple& training, const nb::list& validation, const Features& features,
                      const Names& classes, const ParameterList& parameters, nb::handle control) {
  const auto on_progress = nb::cast<nb::callable>(control.attr("on_progress"));
  const Params params = with_parameters({}, parameters);
  const auto backend = open_backend(params.device);
  std::deque<Borrowed> held;
  const Dataset data = borrow_dataset(training, held);
  Matrix out_of_bag;
  TrainOptions options{
      .schema = make_schema(features, classes),
      .on_progress = [&](const Progress& progress) { return report(on_progress, progress); },
      .backend = backend.get(),
      .out_of_bag = nb::cast<bool>(control.attr("wants_out_of_bag")) ? &out_of_bag : nullptr};
  apply_control(control, options);
  for (const nb::handle arrays : validation) options.validation.push_back(borrow_dataset(arrays, held));
  const Model model = [&] {
    const Unlocked unlocked;
    return train(data, params, options);
  }();
  return nb::make_tuple(Model(model), to_array(out_of_bag));
}

nb::object oversample(const nb::tuple& arrays, const Features& features, const Names& classes,
                      const ParameterList& parameters, int k_neighbors, double ratio, bool standardize,
                      nb::handle room) {
  const Params params = with_parameters({}, parameters);
  std::deque<Borrowed> held;
  const Dataset data = borrow_dataset(arrays, held);
  const std::span<float> new_rows = held.emplace_back(room).values<float>();
  SyntheticRows made;
  run_unlocked([&](const NoteSink& notes) {
    made = smote(data.features, data.labels, make_schema(features, classes),
                 {k_neighbors, ratio, standardize, params.seed, params.threads, new_rows}, notes);
  });
  return to_array({made.labels.data(), made.labels.size(), 1});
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
  module.def("list_parameters",
             [](const ParameterList& given) { return list_parameters(with_parameters({}, given)); });
  module.def("did_you_mean", [](std::string_view word, const Names& known, std::string_view quote) {
    return did_you_mean(word, known, quote);
  });
  module.def("train", train_model);
  module.def("smote", oversample);
  module.def("ndcg", [](nb::handle scores, nb::handle relevance, nb::handle queries, std::size_t depth) {
    return ndcg({Borrowed(scores).values<const float>(), Borrowed(relevance).values<const float>(),
                 Borrowed(queries).values<const std::uint32_t>()},
                depth);
  });
}

}  // namespace tussock::python

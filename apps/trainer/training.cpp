#include "training.h"

#include "fail.h"
#include "terminal.h"

namespace tussock::trainer {

DataOptions data_options(const Request& request, const TrainingPlan& plan) {
  DataOptions options = request.data_options;
  options.table.threads = std::max(plan.params.threads, 0);
  options.table.collective = plan.collective;
  return options;
}

void announce(const Examples& examples, const DataOptions& options) {
  if (!examples.recipe) return;
  const std::string& name = examples.recipe->name;
  print_note(fmt::format("recipe {}: {} windows {}", name, examples.windows.size(),
                         describe_windows(*examples.recipe)));
  // Roles describe the data, so one command line may serve every recipe.
  if (!options.vertical.empty() && name != "adaptive")
    print_note("only the adaptive recipe needs --vertical");
  if (!options.current.empty() && name != "terrain") print_note("only the terrain recipe needs --current");
}

FitOptions Training::fit_options(std::function<bool(const Progress&)> on_progress) const {
  FitOptions options{.on_progress = std::move(on_progress), .notes = print_note};
  for (const Examples& set : validation) options.validation.push_back(set.rows.dataset());
  if (start) options.start_from = &*start;
  return options;
}

Training load_training(const Request& request) {
  Training training{make_plan(recipe_for(request.data, request.data_options), request.choices)};
  const Params& params = training.plan.params;
  const DataOptions options = data_options(request, training.plan);
  if (request.start_from.empty()) {
    training.examples =
        load_training_examples(request.data, options, params.objective, request.split, print_note);
  } else {
    const Model& start = training.start.emplace(Model::load(request.start_from));
    training.examples =
        load_examples_for(inputs_of(start), request.data, options, Labels::required, print_note);
  }
  announce(training.examples, options);
  const ModelInputs inputs{training.examples.rows.schema, training.examples.recipe, training.examples.ranked};
  for (const std::string& path : request.eval_sets) {
    training.validation.push_back(load_examples_for(inputs, path, options, Labels::required, print_note));
  }
  return training;
}

Training prepare_training(const Request& request) {
  const Params params = with_parameters({}, request.choices.parameters);
  if (params.eval_metric != Metric::automatic && request.eval_sets.empty() &&
      params.early_stopping_rounds == 0)
    fail_usage("--eval-metric does nothing without --eval-set DATA or --early-stopping-rounds");
  return load_training(request);
}

}  // namespace tussock::trainer

#include "tussock/fit.h"

#include <numeric>

#include "fail.h"
#include "tussock/device.h"

namespace tussock {
namespace {

template <class T>
void append(std::vector<T>& values, const std::vector<T>& more) {
  values.insert(values.end(), more.begin(), more.end());
}

void add_synthetic_rows(TableData& data, const Schema& schema, const TrainingPlan& plan,
                        const NoteSink& notes) {
  const SyntheticRows synthetic = smote(data.features, data.labels, schema, plan.smote, notes);
  data.features.rows += synthetic.features.rows;
  append(data.features.values, synthetic.features.values);
  append(data.labels, synthetic.labels);
  append(data.weights, take_values(data.weights, synthetic.sources));
}

Model train_on(const Dataset& data, const Examples& examples, const TrainingPlan& plan,
               const FitOptions& options) {
  const Model model = train(
      data, plan.params, {examples.rows.schema, options.validation, options.on_progress, plan.backend.get()});
  return examples.recipe ? model.with_recipe(write_recipe(*examples.recipe)) : model;
}

void check_plan_fits(const Examples& examples, const TrainingPlan& plan, const FitOptions& options) {
  if (plan.balance != Balance::none && examples.rows.schema.classes.empty()) {
    fail_usage("--balance is for classes, but the label holds amounts");
  }
  if (plan.params.early_stopping_rounds > 0 && options.validation.empty()) {
    fail_usage("--early-stopping-rounds needs validation data; pass --eval-set DATA");
  }
}

}  // namespace

TrainingPlan make_plan(const Recipe* recipe, const TrainingChoices& choices) {
  TrainingPlan plan;
  ParameterList parameters = recipe != nullptr ? recipe->parameters : ParameterList();
  append(parameters, choices.parameters);
  for (const auto& [name, value] : parameters) set_parameter(plan.params, name, value);

  // Weights that the user gave take the place of the recipe's balancing, rather than adding to it.
  const bool has_weights = !plan.params.class_weight.empty() || plan.params.scale_pos_weight != 1;
  plan.balance =
      choices.balance.value_or(recipe != nullptr && !has_weights ? recipe->balance : Balance::none);
  if (plan.balance == Balance::weights) {
    if (!plan.params.class_weight.empty() && plan.params.class_weight != "balanced") {
      fail_usage("--balance weights would replace --class-weight; pass only one of them");
    }
    plan.params.class_weight = "balanced";
  }
  if (choices.smote && plan.balance != Balance::smote) {
    fail_usage("--k-neighbors, --ratio and --raw-distance do nothing without --balance smote");
  }
  plan.smote = choices.smote.value_or(SmoteOptions());
  plan.smote.seed = plan.params.seed;
  plan.smote.threads = plan.params.threads;
  plan.backend = open_backend(plan.params.device);
  return plan;
}

Model fit(const Examples& examples, const TrainingPlan& plan, const FitOptions& options) {
  if (plan.balance == Balance::smote) {
    std::vector<std::size_t> rows(examples.rows.features.rows);
    std::iota(rows.begin(), rows.end(), 0);
    return fit_rows(examples, rows, plan, options);
  }
  check_plan_fits(examples, plan, options);
  return train_on(examples.rows.dataset(), examples, plan, options);
}

Model fit_rows(const Examples& examples, std::span<const std::size_t> rows, const TrainingPlan& plan,
               const FitOptions& options) {
  check_plan_fits(examples, plan, options);
  const TableData& all = examples.rows;
  // A row of weight 0 is as good as absent, so it must not be anyone's neighbour either.
  std::vector<std::size_t> kept(rows.begin(), rows.end());
  if (!all.weights.empty()) std::erase_if(kept, [&](std::size_t row) { return all.weights[row] == 0; });
  TableData data{take_rows(all.features, kept), take_values(all.labels, kept),
                 take_values(all.weights, kept)};
  if (plan.balance == Balance::smote) add_synthetic_rows(data, all.schema, plan, options.notes);
  return train_on(data.dataset(), examples, plan, options);
}

Matrix predict(const Model& model, MatrixView features, const TrainingPlan& plan) {
  return model.predict(features, {.threads = plan.params.threads, .backend = plan.backend.get()});
}

}  // namespace tussock

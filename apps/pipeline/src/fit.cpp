#include "tussock/fit.h"

#include <algorithm>
#include <cmath>
#include <numeric>
#include <thread>
#include <utility>

#include "adaptive.h"
#include "append.h"
#include "fail.h"
#include "parallel/parallel.h"
#include "tussock/cuda.h"
#include "tussock/device.h"

namespace tussock {
namespace {

void add_synthetic_rows(TableData& data, const Schema& schema, const TrainingPlan& plan,
                        const NoteSink& notes) {
  const SyntheticRows synthetic = smote(data.features, data.labels, schema, plan.smote, notes);
  data.features.rows += synthetic.features.rows;
  append(data.features.values, synthetic.features.values);
  append(data.labels, synthetic.labels);
  append(data.groups.codes, take_codes(data.groups.codes, synthetic.sources));
  append(data.weights, take_values(data.weights, synthetic.sources));
}

Model train_on(const Dataset& data, const Examples& examples, const TrainingPlan& plan,
               const FitOptions& options) {
  const Model model = train(data, plan.params,
                            {.schema = examples.rows.schema,
                             .validation = options.validation,
                             .on_progress = options.on_progress,
                             .backend = plan.backend.get(),
                             .out_of_bag = options.out_of_bag,
                             .metric = options.metric,
                             .start_from = options.start_from,
                             .checkpoint = options.checkpoint,
                             .checkpoint_seconds = options.checkpoint_seconds,
                             .bins = options.bins,
                             .collective = plan.collective,
                             .on_binned = options.on_binned,
                             .amounts = examples.rows.schema.classes.empty()});
  return examples.recipe ? model.with_recipe(write_recipe(*examples.recipe)) : model;
}

bool is_adaptive(const Examples& examples) {
  return examples.recipe && find_recipe(examples.recipe->name).partial_features > 0;
}

void check_plan_fits(const Examples& examples, const TrainingPlan& plan, const FitOptions& options) {
  if (plan.balance != Balance::none && examples.rows.schema.classes.empty()) {
    fail_usage("--balance is for classes, but the label holds amounts");
  }
  if (plan.balance == Balance::smote && (examples.rows.sparse || !examples.rows.base_margins.empty())) {
    fail_usage("SMOTE cannot make sparse rows or base margins; use --balance weights");
  }
  if (is_adaptive(examples) && (options.start_from != nullptr || !options.checkpoint.empty())) {
    fail_usage("the adaptive recipe trains several forests, so it takes no --start-from or --checkpoint");
  }
}

bool needs_hold_out(const TrainingPlan& plan, const FitOptions& options) {
  return plan.collective == nullptr && plan.params.early_stopping_rounds > 0 && options.validation.empty();
}

/// The rows are held out before SMOTE sees any, and in the units of the split.
Model fit_with_hold_out(const Examples& examples, std::span<const std::size_t> rows, const TrainingPlan& plan,
                        FitOptions options) {
  const TableData& all = examples.rows;
  auto parts =
      hold_out_rows(rows.size(), take_codes(examples.units.empty() ? all.groups.codes : examples.units, rows),
                    take_values(all.labels, rows), all.schema.classes.size(), plan.params);
  for (std::vector<std::size_t>& part : parts) {
    for (std::size_t& row : part) row = rows[row];
  }
  const TableData held = all.take(parts[1]);
  options.validation = {held.dataset()};
  return fit_rows(examples, parts[0], plan, options);
}

std::vector<std::size_t> all_rows(const Examples& examples) {
  std::vector<std::size_t> rows(examples.rows.features.rows);
  std::iota(rows.begin(), rows.end(), 0);
  return rows;
}

/// A recipe's parameters suit its own learner only: boosting's five leaves would cripple a forest.
Params choose_parameters(const Recipe* recipe, const ParameterList& chosen) {
  const Params of_recipe = recipe != nullptr ? with_parameters({}, recipe->parameters) : Params();
  const Params params = with_parameters(of_recipe, chosen);
  return params.learner == of_recipe.learner ? params : with_parameters({}, chosen);
}

std::optional<double> choose_critical_speed(const Recipe* recipe, const std::string& text) {
  if (text.empty()) return std::nullopt;
  if (recipe == nullptr || recipe->partial_features == 0)
    fail_usage("--critical-speed does nothing without --recipe adaptive");
  if (text == "auto") return std::nullopt;
  const double speed = parse_number(text).value_or(NAN);
  if (!(speed >= 0 && speed <= kLargestSample))
    fail_usage("--critical-speed must be auto or a speed from 0 up, not \"{}\"", text);
  return speed;
}

void share_machine(Params& params, Place place) {
  // A launcher that binds each process to some cores has already shared them out.
  const int share = std::max(static_cast<int>(std::thread::hardware_concurrency()) / place.size, 1);
  if (params.threads <= 0) params.threads = std::min(resolve_threads(0), share);
  if (params.device == "cuda")
    params.device = fmt::format("cuda:{}", place.rank % std::max(count_cuda_cards(), 1));
}

}  // namespace

Params with_parameters(Params params, const ParameterList& list) {
  for (const auto& [name, value] : list) set_parameter(params, name, value);
  return params;
}

TrainingPlan make_plan(const Recipe* recipe, const TrainingChoices& choices) {
  TrainingPlan plan{.params = choose_parameters(recipe, choices.parameters),
                    .critical_speed = choose_critical_speed(recipe, choices.critical_speed),
                    .collective = choices.collective};
  if (plan.collective != nullptr) share_machine(plan.params, plan.collective->on_machine());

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
  if (plan.balance == Balance::smote || is_adaptive(examples) || needs_hold_out(plan, options))
    return fit_rows(examples, all_rows(examples), plan, options);
  check_plan_fits(examples, plan, options);
  return train_on(examples.rows.dataset(), examples, plan, options);
}

Model fit_rows(const Examples& examples, std::span<const std::size_t> rows, const TrainingPlan& plan,
               const FitOptions& options) {
  check_plan_fits(examples, plan, options);
  if (is_adaptive(examples)) return fit_adaptive(examples, rows, plan, options);
  if (needs_hold_out(plan, options)) return fit_with_hold_out(examples, rows, plan, options);
  const TableData& all = examples.rows;
  // A row of weight 0 is as good as absent, so it must not be anyone's neighbour either.
  std::vector<std::size_t> kept(rows.begin(), rows.end());
  const auto is_absent = [&](std::size_t row) { return !all.weights.empty() && all.weights[row] == 0; };
  std::erase_if(kept, is_absent);
  TableData data = all.take(kept);
  if (plan.balance == Balance::smote) add_synthetic_rows(data, all.schema, plan, options.notes);
  Model model = train_on(data.dataset(), examples, plan, options);
  if (options.out_of_bag != nullptr) {
    const Matrix trained = std::exchange(*options.out_of_bag, Matrix{rows.size(), model.prediction_width()});
    std::ranges::fill(options.out_of_bag->values, NAN);
    for (std::size_t at = 0, next = 0; at < rows.size(); ++at) {
      if (!is_absent(rows[at])) std::ranges::copy(trained.row(next++), options.out_of_bag->row(at).begin());
    }
  }
  return model;
}

Matrix predict(const Model& model, const TableData& rows, const TrainingPlan& plan, std::size_t ensemble) {
  return model.predict(rows.matrix(), {.threads = plan.params.threads,
                                       .backend = plan.backend.get(),
                                       .ensemble = ensemble,
                                       .base_margins = rows.base_margins});
}

Matrix predict(const Model& model, const Examples& examples, const TrainingPlan& plan) {
  return is_adaptive(examples) ? predict_rows(model, examples, all_rows(examples), plan)
                               : predict(model, examples.rows, plan);
}

Matrix predict_rows(const Model& model, const Examples& examples, std::span<const std::size_t> rows,
                    const TrainingPlan& plan) {
  const TableData features = examples.rows.take(rows);
  Matrix predictions = predict(model, features, plan);
  if (!is_adaptive(examples)) return predictions;
  const FittedRecipe recipe = recipe_of(model);
  if (recipe.critical_speed)
    switch_by_speed(recipe, examples, rows, predict(model, features, plan, 1), predictions);
  return predictions;
}

}  // namespace tussock

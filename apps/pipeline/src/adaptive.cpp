// Two models are trained on z-scores: a full one on all features, and a partial one on the first few. The
// partial one answers at or below a critical speed, which is where it stops winning in cross-validation.
#include "adaptive.h"

#include <algorithm>
#include <cmath>
#include <map>

#include "core/random.h"
#include "fail.h"
#include "tussock/scores.h"
#include "z_scores.h"

namespace tussock {
namespace {

constexpr std::size_t kFolds = 10;
/// Keeps these folds apart from the outer ones that the same seed gives.
constexpr std::uint64_t kFoldDraws = 0x7370656564;

/// Trains models one after another, and tells their progress as that of one job.
class Trainer {
 public:
  Trainer(const Examples& examples, const TrainingPlan& plan, const FitOptions& options,
          std::size_t partial_columns, std::size_t models)
      : examples_(examples),
        plan_(plan),
        options_(options),
        partial_columns_(partial_columns),
        models_(static_cast<int>(models)) {}

  /// The full ensemble and then the partial one. `out_of_bag` is empty, or has a matrix for each.
  Model train_both(std::span<const std::size_t> rows, std::span<Matrix> out_of_bag = {}) {
    std::vector<Ensemble> ensembles;
    for (const auto& [name, columns] :
         {std::pair{"full", examples_.rows.features.columns}, {"partial", partial_columns_}}) {
      ensembles.push_back(
          train_one(rows, columns, out_of_bag.empty() ? nullptr : &out_of_bag[ensembles.size()]));
      ensembles.back().name = name;
    }
    return {examples_.rows.schema, std::move(ensembles)};
  }

 private:
  Ensemble train_one(std::span<const std::size_t> rows, std::size_t columns, Matrix* out_of_bag) {
    const TableData& all = examples_.rows;
    MatrixView chosen = all.features;
    chosen.columns = columns;
    Examples table{{take_rows(chosen, rows), take_values(all.labels, rows)}};
    const ZScores scaling(table.rows.features);
    table.rows.features = scaling.apply(table.rows.features);
    table.rows.schema = all.schema;
    table.rows.schema.features.resize(columns);

    FitOptions options{.validation = options_.validation, .notes = options_.notes, .out_of_bag = out_of_bag};
    std::vector<Matrix> validation(options.validation.size());
    for (std::size_t at = 0; at < validation.size(); ++at) {
      options.validation[at].features = validation[at] = scaling.apply(options.validation[at].features);
    }
    options.on_progress = [&](const Progress& progress) {
      return !options_.on_progress ||
             options_.on_progress({done_ * progress.total + progress.done, models_ * progress.total});
    };
    Ensemble ensemble = fit(table, plan_, options).ensembles().front();
    scaling.fold_into(ensemble);
    ++done_;
    return ensemble;
  }

  const Examples& examples_;
  const TrainingPlan& plan_;
  const FitOptions& options_;
  std::size_t partial_columns_;
  int models_;
  int done_ = 0;
};

/// A held-out window that just one of the models got right.
struct Disagreement {
  float speed;
  double gain;  ///< In balanced accuracy, from letting the partial model answer.
  std::uint32_t unit;
};

std::vector<Disagreement> compare_models(const Examples& examples, std::span<const std::size_t> rows,
                                         const TrainingPlan& plan, Trainer& trainer) {
  const std::vector<float> labels = take_values(examples.rows.labels, rows);
  std::vector<std::uint32_t> units;
  std::vector<double> class_sizes(examples.rows.schema.classes.size());
  for (std::size_t at = 0; at < rows.size(); ++at) {
    units.push_back(examples.units[rows[at]]);
    ++class_sizes[static_cast<std::size_t>(labels[at])];
  }
  const std::vector<std::uint32_t> parts = deal_units(
      units, labels, class_sizes.size(), std::vector(kFolds, 1.0), derive_key(plan.params.seed, kFoldDraws));
  std::vector<Disagreement> disagreements;
  for (std::uint32_t fold = 0; fold < kFolds; ++fold) {
    std::vector<std::size_t> training;
    std::vector<std::size_t> testing;
    for (std::size_t at = 0; at < rows.size(); ++at)
      (parts[at] == fold ? testing : training).push_back(rows[at]);
    if (training.empty() || testing.empty()) continue;
    const Model model = trainer.train_both(training);
    const TableData features = examples.rows.take(testing);
    const Matrix full = predict(model, features, plan, 0);
    const Matrix partial = predict(model, features, plan, 1);
    for (std::size_t at = 0; at < testing.size(); ++at) {
      const std::size_t row = testing[at];
      const auto truth = static_cast<std::size_t>(examples.rows.labels[row]);
      const int gain = (likeliest_class(partial.row(at)) == truth) - (likeliest_class(full.row(at)) == truth);
      if (gain != 0)
        disagreements.push_back(
            {examples.windows[row].speed, gain / class_sizes[truth], examples.units[row]});
    }
  }
  return disagreements;
}

/// Windows of one unit are alike, so the error is taken over units.
double standard_error(std::span<const Disagreement> disagreements) {
  std::map<std::uint32_t, double> by_unit;
  for (const Disagreement& one : disagreements) by_unit[one.unit] += one.gain;
  double squares = 0;
  for (const auto& [unit, gain] : by_unit) squares += gain * gain;
  return std::sqrt(squares);
}

/// The speed below which the partial model gains most; nothing if that gain is within its standard error.
std::optional<double> find_crossing(std::vector<Disagreement> disagreements) {
  std::ranges::stable_sort(disagreements, {}, &Disagreement::speed);
  double gain = 0;
  double best_gain = 0;
  std::size_t best_count = 0;
  for (std::size_t count = 1; count <= disagreements.size(); ++count) {
    gain += disagreements[count - 1].gain;
    const bool splits_a_speed =
        count < disagreements.size() && disagreements[count].speed == disagreements[count - 1].speed;
    if (splits_a_speed || gain <= best_gain) continue;
    best_gain = gain;
    best_count = count;
  }
  if (best_gain <= standard_error(std::span(disagreements).first(best_count))) return std::nullopt;
  const double above = disagreements[std::min(best_count, disagreements.size() - 1)].speed;
  return (disagreements[best_count - 1].speed + above) / 2;
}

}  // namespace

void switch_by_speed(const FittedRecipe& recipe, const Examples& examples, std::span<const std::size_t> rows,
                     const Matrix& partial, Matrix& full) {
  for (std::size_t at = 0; at < rows.size(); ++at) {
    if (recipe.ensemble_at(examples.windows[rows[at]].speed) == 1)
      std::ranges::copy(partial.row(at), full.row(at).begin());
  }
}

Model fit_adaptive(const Examples& examples, std::span<const std::size_t> rows, const TrainingPlan& plan,
                   const FitOptions& options) {
  FittedRecipe recipe = examples.recipe.value_or(FittedRecipe());
  const bool has_speed = !recipe.layout.channels_with(Role::speed).empty();
  if (plan.critical_speed && !has_speed)
    fail_usage("--critical-speed needs a speed to compare with; pass --speed CHANNEL");
  const bool searches = has_speed && !plan.critical_speed;
  Trainer trainer(examples, plan, options, find_recipe(recipe.name).partial_features,
                  2 * (searches ? kFolds + 1 : 1));
  recipe.critical_speed =
      searches ? find_crossing(compare_models(examples, rows, plan, trainer)) : plan.critical_speed;
  if (options.notes && !plan.critical_speed) {
    options.notes(recipe.critical_speed ? fmt::format("the critical speed is {:.3g}", *recipe.critical_speed)
                  : has_speed
                      ? "the partial model wins at no speed, so the full one always answers"
                      : "without --speed there is no critical speed, so the full model always answers");
  }

  std::vector<Matrix> out_of_bag(options.out_of_bag != nullptr ? 2 : 0);
  const Model model = trainer.train_both(rows, out_of_bag);
  if (options.out_of_bag != nullptr) {
    switch_by_speed(recipe, examples, rows, out_of_bag[1], out_of_bag[0]);
    *options.out_of_bag = std::move(out_of_bag[0]);
  }
  return model.with_recipe(write_recipe(recipe));
}

}  // namespace tussock

#include "trial.h"

#include <fmt/format.h>

#include <algorithm>
#include <array>
#include <unordered_map>

#include "core/portable.h"
#include "fail.h"

namespace tussock {
namespace {

constexpr std::array<std::string_view, 4> kGoalNames = {"loss", "accuracy", "balanced_accuracy", "macro_f1"};
constexpr int kMostRounds = 3000;

Examples take_examples(const Examples& all, std::span<const std::size_t> rows) {
  Examples taken{all.rows.take(rows), all.split, {}, all.ranked, all.recipe, all.recordings};
  taken.rows.schema = all.rows.schema;
  taken.rows.group = all.rows.group;
  taken.rows.groups.names = all.rows.groups.names;
  std::unordered_map<std::uint32_t, std::uint32_t> numbers;
  for (const std::size_t row : rows) {
    taken.units.push_back(numbers.emplace(all.units[row], numbers.size()).first->second);
    if (!all.windows.empty()) taken.windows.push_back(all.windows[row]);
  }
  return taken;
}

double rate_of(const Scores& scores, Goal goal) {
  if (goal == Goal::accuracy) return scores.accuracy;
  return goal == Goal::macro_f1 ? scores.macro_f1 : scores.balanced_accuracy;
}

CustomMetric metric_for(Goal goal, const TableData& validation) {
  if (goal == Goal::loss) return {};
  const auto measure = [goal, classes = validation.schema.classes.size()](const Dataset& rows,
                                                                          MatrixView margins) {
    // Margins order the classes as probabilities do. A single one is that of class 1, against 0.
    Matrix raw{margins.rows, margins.columns};
    copy_rows(margins, raw.values.data());
    Matrix votes{margins.rows, classes};
    for (std::size_t row = 0; row < raw.rows; ++row)
      votes(row, raw.columns == 1 ? std::size_t{raw(row, 0) > 0} : likeliest_class(raw.row(row))) = 1;
    return rate_of(score(votes, rows.labels, rows.weights), goal);
  };
  return {std::string(kGoalNames[static_cast<int>(goal)]), measure, true};
}

/// The loss is named and measured as in boosting's validation, so that the learners compare.
void score_forest(const Scores& scores, Goal goal, Trial& trial) {
  const bool has_classes = !scores.per_class.empty();
  trial.metric = goal != Goal::loss ? kGoalNames[static_cast<int>(goal)]
                                    : metric_name(has_classes ? Metric::log_loss : Metric::rmse);
  trial.losses = {goal != Goal::loss ? -rate_of(scores, goal) : has_classes ? scores.log_loss : scores.rmse};
}

bool is_maximised(const Params& params) {
  return params.eval_metric == Metric::automatic ? is_ranking(params.objective)
                                                 : params.eval_metric >= Metric::auc;
}

}  // namespace

Goal parse_goal(std::string_view name) {
  const auto* const found = std::ranges::find(kGoalNames, name);
  if (found == kGoalNames.end())
    fail_usage("--goal must be one of {}, not \"{}\"", fmt::join(kGoalNames, ", "), name);
  return static_cast<Goal>(found - kGoalNames.begin());
}

std::pair<Examples, Examples> set_apart(const Examples& examples, std::span<const std::uint32_t> parts,
                                        std::uint32_t part) {
  std::vector<std::size_t> inside;
  std::vector<std::size_t> outside;
  for (std::size_t row = 0; row < parts.size(); ++row) (parts[row] == part ? inside : outside).push_back(row);
  return {take_examples(examples, inside), take_examples(examples, outside)};
}

std::vector<std::unique_ptr<const Fold>> make_folds(const Examples& examples, std::int64_t seed) {
  constexpr std::size_t kRowsForOneRepeat = 6000;
  constexpr std::size_t kMostRepeats = 3;
  constexpr std::size_t kManyRows = 40'000;
  constexpr std::uint32_t kFoldsOfManyRows = 3;
  const std::size_t rows = examples.units.size();
  std::vector<std::unique_ptr<const Fold>> folds;
  for (std::size_t repeat = 0; repeat < std::min(ceil_divide(kRowsForOneRepeat, rows), kMostRepeats);
       ++repeat) {
    const std::vector<std::uint32_t> parts = deal_rows(examples, {}, seed, repeat);
    const std::uint32_t count = std::ranges::max(parts) + 1;
    for (std::uint32_t part = 0; part < (rows < kManyRows ? count : std::min(count, kFoldsOfManyRows));
         ++part)
      folds.push_back(std::make_unique<const Fold>(set_apart(examples, parts, part)));
  }
  return folds;
}

std::optional<Trial> run_trial(const Fold& fold, TrainingPlan plan, Goal goal, const TrialLimits& limits) {
  constexpr std::size_t kLeastPatience = 20;
  const Clock::time_point start = Clock::now();
  Trial trial{.sign = goal != Goal::loss || is_maximised(plan.params) ? -1.0 : 1.0};
  const bool boosts = plan.params.learner == Learner::boost;
  if (limits.open_rounds) plan.params.n_estimators = kMostRounds;

  std::size_t best = 0;
  bool abandoned = false;
  FitOptions options{.bins = &fold.bins};
  options.on_progress = [&](const Progress& progress) {
    const bool is_late = seconds_since(start) > limits.seconds;
    abandoned = limits.is_over() || (is_late && !limits.open_rounds);
    if (abandoned || !boosts) return !abandoned;
    trial.metric = progress.metric;
    if (!limits.open_rounds) trial.losses.clear();
    trial.losses.push_back(trial.sign * progress.validation.front());
    if (trial.losses.back() < trial.losses[best]) best = trial.losses.size() - 1;
    trial.cut_short = is_late || progress.done == progress.total;
    return !is_late && trial.losses.size() - best <= kLeastPatience + best / 8;
  };
  if (boosts) {
    options.validation = {fold.validation.rows.dataset()};
    options.metric = metric_for(goal, fold.validation.rows);
  }
  try {
    const Model model = fit(fold.training, plan, options);
    if (!boosts) score_forest(evaluate_model(model, fold.validation, plan).scores, goal, trial);
  } catch (const Error& error) {
    if (error.kind() != Error::Kind::cancelled) throw;
  }
  trial.seconds = seconds_since(start);
  return abandoned ? std::nullopt : std::optional(trial);
}

}  // namespace tussock

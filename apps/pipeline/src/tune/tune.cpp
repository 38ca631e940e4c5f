#include "tussock/tune.h"

#include <fmt/format.h>

#include <algorithm>
#include <cmath>

#include "fail.h"
#include "halving.h"
#include "parallel/parallel.h"
#include "tussock/quantiles.h"

namespace tussock {
namespace {

constexpr double kDefaultSeconds = 60;
constexpr double kDefaultTestSize = 0.2;

/// A lower rate with more rounds, or more trees in a forest, seldom loses and takes longer. So the search
/// runs fast, and the winner is slowed down by `factor`.
ParameterList slowed_settings(const SearchSpace& space, const Standing& winner, double factor) {
  constexpr double kRoundsForMoreRows = 1.1;
  constexpr double kMostSlowedRounds = 4000;
  ParameterList settings = space.settings(winner.candidate);
  if (settings.empty() || space.is_given("n_estimators")) return settings;
  double count = Params().n_estimators * factor;
  if (winner.candidate.learner == Learner::boost) {
    const auto rounds = static_cast<double>(winner.rounds);
    const auto rate = std::ranges::find(settings, "learning_rate", &ParameterList::value_type::first);
    factor = rate == settings.end() ? 1 : std::clamp(kMostSlowedRounds / rounds, 1.0, factor);
    // One that was still learning gets part of the time for going further.
    if (rate != settings.end())
      rate->second = fmt::format(
          "{:.3g}", parse_number(rate->second).value_or(0) / (winner.cut_short ? std::sqrt(factor) : factor));
    count = rounds * factor * kRoundsForMoreRows;
  }
  settings.emplace_back("n_estimators", fmt::to_string(std::lround(count)));
  return settings;
}

double slowing_in(double seconds_left, double seconds_needed) {
  for (const double factor : {4.0, 3.0, 2.5, 2.0, 1.5}) {
    if (factor * seconds_needed <= seconds_left) return factor;
  }
  return 1;
}

void check_can_tune(const Examples& examples, const SearchSpace& space, const TuneOptions& options) {
  if (space.is_given("early_stopping_rounds") || space.is_given("validation_fraction"))
    fail_usage(
        "tune chooses the number of rounds by itself; leave out early stopping, or fix --n-estimators");
  if (parse_quantiles(with_parameters({}, space.choices({}).parameters).quantile_alpha).size() > 1)
    fail_usage("tune scores one prediction for each target, so it takes one --quantile-alpha");
  if (options.goal != Goal::loss && examples.rows.schema.classes.empty())
    fail_usage("that --goal is for classes, but the label holds amounts; see --eval-metric");
  if (options.goal != Goal::loss && space.is_given("eval_metric"))
    fail_usage("pass --goal or --eval-metric, not both");
  if (std::ranges::none_of(examples.units, [](std::uint32_t unit) { return unit >= 2; }))
    fail_data(
        "tune needs three rows, recordings or groups: to train, to compare and to hold out; choose another "
        "--split");
}

}  // namespace

Tuning tune(const Examples& examples, const TrainingChoices& choices, const TuneOptions& given) {
  TuneOptions options = given;
  if (options.seconds == 0) options.seconds = options.trials > 0 ? INFINITY : kDefaultSeconds;
  const FoldOptions outer{.folds = 0,
                          .test_size = options.test_size > 0 ? options.test_size : kDefaultTestSize};
  const SearchSpace space(examples, choices);
  check_can_tune(examples, space, options);
  const Params base = with_parameters({}, choices.parameters);
  std::pair<Examples, Examples> parts = set_apart(examples, deal_rows(examples, outer, base.seed), 0);
  const Examples& held_out = parts.first;
  const Examples& searched = parts.second;

  Halving search(searched, space, options);
  const std::vector<Standing> leaders = search.run();
  std::vector<Finalist> finalists;
  finalists.reserve(leaders.size());
  for (const Standing& leader : leaders)
    finalists.push_back({slowed_settings(space, leader, 1), leader.sign * leader.loss});
  ParameterList settings;
  if (!leaders.empty()) {
    const double needed = final_cost(search.side_by_side()) * leaders.front().seconds;
    settings = slowed_settings(space, leaders.front(),
                               slowing_in(options.seconds - seconds_since(options.start), needed));
  } else if (options.notes) {
    options.notes("time ran out before any trial ended, so the model has the defaults; give more --time");
  }

  TrainingPlan plan = search.plan(settings);
  const TrainingPlan measured = plan;
  plan.params.eval_metric = Metric::automatic;  // It would be recorded in the model, and `train` refuses it.
  plan.params.eval_at = 0;
  const bool has_own_metric =
      options.goal == Goal::loss && !leaders.empty() &&
      (base.eval_metric != Metric::automatic || base.objective > Objective::absolute_error);
  std::vector<double> metric_values(has_own_metric ? 2 : 0);
  const auto score_held_out = [&](const TrainingPlan& scored, std::size_t place, bool diagnoses) {
    FitOptions watched;
    if (has_own_metric) {
      watched.validation = {held_out.rows.dataset()};
      watched.on_progress = [&](const Progress& progress) {
        return metric_values[place] = progress.validation.front(), true;
      };
    }
    const Model model = fit(searched, scored, watched);
    Evaluation evaluation = diagnoses ? diagnose_model(model, held_out, scored, &searched)
                                      : evaluate_model(model, held_out, scored);
    evaluation.split = split_name(examples.split);
    evaluation.fold_options = outer;
    return evaluation;
  };
  std::vector<Model> final_model;
  Evaluation winner;
  Evaluation defaults;
  const std::function<void()> last_fits[] = {
      [&] {
        final_model.push_back(fit(options.final_examples != nullptr ? *options.final_examples : examples,
                                  plan, {.notes = options.notes}));
      },
      [&] { winner = score_held_out(measured, 0, options.diagnose); },
      [&] { defaults = score_held_out(search.plan({}), 1, false); }};
  parallel_for(std::size(last_fits), search.side_by_side() ? resolve_threads(base.threads) : 1,
               [&](std::size_t job, int) { last_fits[job](); });
  return {.model = final_model.front(),
          .plan = plan,
          .settings = space.with_given(settings),
          .searched = std::move(parts.second),
          .held_out = std::move(parts.first),
          .winner = std::move(winner),
          .defaults = std::move(defaults),
          .metric = leaders.empty() ? "" : leaders.front().metric,
          .metric_values = metric_values,
          .finalists = std::move(finalists),
          .trials = search.trials(),
          .fits = search.fits()};
}

}  // namespace tussock

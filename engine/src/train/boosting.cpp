#include "train/boosting.h"

#include <algorithm>
#include <cmath>

#include "fail.h"
#include "parallel/parallel.h"
#include "train/boosting_job.h"
#include "train/checkpoint.h"
#include "train/objective.h"

namespace tussock {
namespace {

void check_round(const Round& round, int number) {
  const auto is_finite = [](const Node& node) { return !node.is_leaf() || std::isfinite(node.value); };
  const auto is_usable = [&](const Tree& tree) { return std::ranges::all_of(tree.nodes, is_finite); };
  if (!round.trees.empty() && std::ranges::all_of(round.trees, is_usable)) return;
  fail_data(
      "training left the range of float32 in round {}; lower learning_rate, raise reg_lambda, or scale the "
      "targets and weights down",
      number + 1);
}

/// Threads that share a tree meet several times a level, which a small tree does not repay. Nor does a small
/// job repay starting them, which can take milliseconds.
int useful_threads(MatrixView features, std::size_t outputs, int threads) {
  constexpr std::size_t kCellsInAScan = 4000;  // Of one feature, in all nodes.
  constexpr std::size_t kCellsPerThread = 125'000;
  const std::size_t each_tree = (features.entry_count() + kCellsInAScan * features.columns) / kCellsPerThread;
  return static_cast<int>(std::min<std::size_t>(threads, outputs * std::max<std::size_t>(each_tree, 1)));
}

}  // namespace

Ensemble boost(Problem& problem, const Params& params, const TrainOptions& options, const Backend& backend) {
  if (options.out_of_bag != nullptr) fail_usage("out-of-bag predictions are for learner forest");
  const int threads = resolve_threads(params.threads);
  const LossPlan loss = plan_loss(problem, params, options.objective, threads);
  Checkpoints checkpoints(problem, params, options);
  Unfinished state = checkpoints.resume({.link = loss.link, .base_scores = loss.base_scores});
  problem.start_from(state.ensemble, backend, threads);
  const std::size_t outputs = loss.base_scores.size();
  int scorers = 1;
  for (const Dataset& set : problem.validation())
    scorers = std::max(scorers, useful_threads(set.features, outputs, threads));
  Validation validation(problem, params, loss, options.metric, scorers);
  validation.best = state.best;

  const int patience = params.early_stopping_rounds;
  const auto is_over = [&](int number) {
    return number == state.earlier + params.n_estimators ||
           (patience > 0 && state.best.round >= 0 && number - state.best.round > patience);
  };
  auto number = static_cast<int>(state.ensemble.rounds());
  BoostingJob job = plan_boosting(problem, params, loss, validation.row_metric(), number,
                                  useful_threads(problem.training().features, outputs, threads));
  job.on_binned = options.on_binned;
  const std::unique_ptr<BoostingSession> session = backend.start_boosting(job);
  // A caller's objective or metric may want OpenMP's threads for itself.
  const bool calls_back = options.objective || options.metric.measure;
  with_team(calls_back ? 1 : std::max(job.threads, scorers), [&] {
    for (; !is_over(number); ++number) {
      Round round = session->grow_round(number);
      check_round(round, number);
      validation.record(number, round, job.cuts);
      std::ranges::move(round.trees, std::back_inserter(state.ensemble.trees));
      state.best = validation.best;
      checkpoints.save(state, is_over(number + 1));
      report_progress(options, {number + 1 - state.earlier, params.n_estimators, validation.metric_name(),
                                validation.values()});
    }
  });
  if (patience > 0) state.ensemble.trees.resize((state.best.round + 1) * job.outputs());
  return std::move(state.ensemble);
}

}  // namespace tussock

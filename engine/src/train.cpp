#include "tussock/train.h"

#include "cpu/cpu_backend.h"
#include "fail.h"
#include "train/boosting.h"
#include "train/forest.h"
#include "train/whole_data.h"

namespace tussock {

namespace {

Model learn(const Dataset& data, const Params& params, const TrainOptions& options,
            const Processes& holders) {
  const Backend& backend = backend_or_cpu(options.backend);
  Problem problem(data, params, options, backend, holders);
  const auto grow = params.learner == Learner::boost ? boost : grow_forest;
  std::vector<Ensemble> ensembles;
  ensembles.push_back(grow(problem, params, options, backend));
  ensembles.back().parameters = list_parameters(params);
  if (options.out_of_bag != nullptr) {
    *options.out_of_bag =
        predict_out_of_bag(ensembles.back(), problem, params,
                           problem.on_host(with_absent_rule(data.features, problem.schema())));
  }
  return {problem.schema(), std::move(ensembles)};
}

/// What needs whole groups, or all rows in order, in one place.
void check_divisible(const Params& params, const TrainOptions& options) {
  for (const auto& [name, is_used] : {std::pair{"a ranking objective", is_ranking(params.objective)},
                                      {"eval_metric ndcg or map", is_of_queries(params.eval_metric)},
                                      {"early_stopping_rounds without a validation set",
                                       params.early_stopping_rounds > 0 && options.validation.empty()},
                                      {"a custom metric", bool{options.metric.measure}},
                                      {"an out-of-bag prediction", options.out_of_bag != nullptr}}) {
    if (is_used) fail_usage("{} cannot be divided between processes", name);
  }
}

}  // namespace

Model train(const Dataset& data, const Params& params, const TrainOptions& options) {
  const Processes processes(options.collective);
  return processes.together([&] {
    check_parameters(params);
    if (params.device != "cpu" && options.backend == nullptr) {
      fail_usage("device \"{}\" needs its back end in TrainOptions::backend", params.device);
    }
    if (processes.are_several()) check_divisible(params, options);
    if (!processes.are_several() || params.learner == Learner::boost)
      return learn(data, params, options, processes);
    if (!data.base_margins.empty()) fail_usage("base margins are for learner boost");
    return learn(WholeData(data, processes).dataset(), params, options, {});
  });
}

}  // namespace tussock

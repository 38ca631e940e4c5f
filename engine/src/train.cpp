#include "tussock/train.h"

#include "cpu/cpu_backend.h"
#include "fail.h"
#include "train/boosting.h"
#include "train/forest.h"

namespace tussock {

Model train(const Dataset& data, const Params& params, const TrainOptions& options) {
  check_parameters(params);
  if (params.device != "cpu" && options.backend == nullptr) {
    fail_usage("device \"{}\" needs its back end in TrainOptions::backend", params.device);
  }
  const Backend& backend = backend_or_cpu(options.backend);
  Problem problem(data, params, options, backend);
  const auto learn = params.learner == Learner::boost ? boost : grow_forest;
  std::vector<Ensemble> ensembles;
  ensembles.push_back(learn(problem, params, options, backend));
  ensembles.back().parameters = list_parameters(params);
  if (options.out_of_bag != nullptr) {
    *options.out_of_bag =
        predict_out_of_bag(ensembles.back(), problem, params,
                           problem.on_host(with_absent_rule(data.features, problem.schema())));
  }
  return {problem.schema(), std::move(ensembles)};
}

}  // namespace tussock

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
  const Problem problem(data, params, options, backend);
  const auto learn = params.learner == Learner::boost ? boost : grow_forest;
  std::vector<Ensemble> ensembles;
  ensembles.push_back(learn(problem, params, options, backend));
  ensembles.back().parameters = list_parameters(params);
  if (options.out_of_bag != nullptr) {
    const bool on_device = data.features.data.on_device;
    const Matrix fetched = on_device ? problem.reader()->fetch(data.features, {}) : Matrix();
    *options.out_of_bag =
        predict_out_of_bag(ensembles.back(), problem, params, on_device ? fetched : data.features);
  }
  return {problem.schema(), std::move(ensembles)};
}

}  // namespace tussock

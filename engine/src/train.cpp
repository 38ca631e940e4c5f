#include "tussock/train.h"

#include "cpu/cpu_backend.h"
#include "fail.h"
#include "train/boosting.h"

namespace tussock {

Model train(const Dataset& data, const Params& params, const TrainOptions& options) {
  check_parameters(params);
  if (params.device != "cpu" && options.backend == nullptr) {
    fail_usage("device \"{}\" needs its back end in TrainOptions::backend", params.device);
  }
  const Problem problem(data, params, options);
  if (problem.classes() == 1) {
    fail_data("every row has class \"{}\"; training needs two, or objective reg:squarederror for amounts",
              problem.schema().classes.front());
  }
  std::vector<Ensemble> ensembles;
  ensembles.push_back(boost(problem, params, options, backend_or_cpu(options.backend)));
  ensembles.back().parameters = list_parameters(params);
  return {problem.schema(), std::move(ensembles)};
}

}  // namespace tussock

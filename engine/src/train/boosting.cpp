#include "train/boosting.h"

#include <algorithm>
#include <cmath>
#include <limits>

#include "fail.h"
#include "train/boosting_job.h"

namespace tussock {
namespace {

Link link_of(Loss loss) {
  if (loss == Loss::squared_error) return Link::identity;
  return loss == Loss::logistic ? Link::logistic : Link::softmax;
}

bool is_usable(const Round& round) {
  const auto is_finite = [](const Node& node) { return !node.is_leaf() || std::isfinite(node.value); };
  return !round.trees.empty() && std::ranges::all_of(round.trees, [&](const Tree& tree) {
    return std::ranges::all_of(tree.nodes, is_finite);
  });
}

/// Follows the validation sets from round to round. Lower is better for every metric.
class Validation {
 public:
  explicit Validation(const BoostingJob& job) : metric_(job.metric), values_(job.validation.size()) {
    for (const Dataset& set : job.validation) weights_.push_back(total_weight(set));
  }

  void record(int round, const std::vector<ExactSum>& sums) {
    for (std::size_t set = 0; set < sums.size(); ++set) {
      const double mean = sums[set].value() / weights_[set];
      values_[set] = metric_ == MetricTerm::squared_error ? std::sqrt(mean) : mean;
    }
    if (!values_.empty() && values_.back() < best_value_) {
      best_value_ = values_.back();
      best_round_ = round;
    }
  }

  std::string_view metric_name() const {
    constexpr std::string_view kNames[] = {"rmse", "mae", "logloss", "error"};
    return kNames[static_cast<int>(metric_)];
  }
  std::span<const double> values() const { return values_; }
  int best_round() const { return best_round_; }

 private:
  MetricTerm metric_;
  std::vector<double> weights_;
  std::vector<double> values_;
  double best_value_ = std::numeric_limits<double>::infinity();
  int best_round_ = 0;
};

}  // namespace

Ensemble boost(const Problem& problem, const Params& params, const TrainOptions& options,
               const Backend& backend) {
  const int patience = params.early_stopping_rounds;
  if (patience > 0 && problem.validation().empty())
    fail_usage("early_stopping_rounds needs a validation set");
  if (options.out_of_bag != nullptr) fail_usage("out-of-bag predictions are for learner forest");
  const BoostingJob job = plan_boosting(problem, params);
  const std::unique_ptr<BoostingSession> session = backend.start_boosting(job);
  Ensemble ensemble{.link = link_of(job.loss), .base_scores = job.base_scores};
  Validation validation(job);

  for (int number = 0; number < params.n_estimators; ++number) {
    Round round = session->grow_round(number);
    if (!is_usable(round)) {
      fail_data(
          "training left the range of float32 in round {}; lower learning_rate, raise reg_lambda, or "
          "scale the targets and weights down",
          number + 1);
    }
    std::ranges::move(round.trees, std::back_inserter(ensemble.trees));
    validation.record(number, round.metric_sums);
    report_progress(options,
                    {number + 1, params.n_estimators, validation.metric_name(), validation.values()});
    if (patience > 0 && number - validation.best_round() >= patience) break;
  }
  if (patience > 0) ensemble.trees.resize((validation.best_round() + 1) * job.outputs());
  return ensemble;
}

}  // namespace tussock

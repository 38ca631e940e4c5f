#include "train/boosting_job.h"

#include <algorithm>
#include <cmath>

#include "fail.h"
#include "parallel/parallel.h"

namespace tussock {
namespace {

constexpr int kDefaultDepth = 6;
constexpr double kLeastShare = 1e-6;  // Keeps the base score of an absent class finite.

Loss choose_loss(Objective objective, std::size_t classes) {
  if (classes == 0) return Loss::squared_error;
  return classes == 2 && objective != Objective::softmax ? Loss::logistic : Loss::softmax;
}

MetricTerm choose_metric(Metric metric, Loss loss) {
  const bool regression = loss == Loss::squared_error;
  if (metric == Metric::automatic) metric = regression ? Metric::rmse : Metric::log_loss;
  if (regression != (metric == Metric::rmse || metric == Metric::mae)) {
    fail_usage("eval_metric must be {}",
               regression ? "rmse or mae in regression" : "logloss or error for classes");
  }
  if (regression) return metric == Metric::rmse ? MetricTerm::squared_error : MetricTerm::absolute_error;
  return metric == Metric::log_loss ? MetricTerm::log_loss : MetricTerm::misclassified;
}

double mean_label(const Dataset& data) {
  ExactSum sum;
  for (std::size_t row = 0; row < data.labels.size(); ++row) {
    sum.add(double{data.labels[row]} * (data.weights.empty() ? 1 : data.weights[row]));
  }
  return sum.value() / total_weight(data);
}

float logistic_base_score(const Dataset& data, const Params& params) {
  if (params.base_score && (*params.base_score <= 0 || *params.base_score >= 1)) {
    fail_usage("base_score must be a probability between 0 and 1 for binary:logistic");
  }
  const double share =
      std::clamp(params.base_score ? *params.base_score : mean_label(data), kLeastShare, 1 - kLeastShare);
  // With scale_pos_weight XGBoost takes one Newton step from 0, and tuned values of it assume that start.
  if (!params.base_score && params.scale_pos_weight != 1) return static_cast<float>(4 * share - 2);
  return logarithm(static_cast<float>(share / (1 - share)));
}

/// The logarithm of each class's share, centred on zero.
std::vector<float> softmax_base_scores(const Dataset& data, std::size_t classes) {
  const double total = total_weight(data);
  std::vector<float> scores;
  double sum = 0;
  for (const double weight : class_totals(data, classes)) {
    sum += scores.emplace_back(logarithm(static_cast<float>(weight / total + kLeastShare)));
  }
  for (float& score : scores) score = static_cast<float>(score - sum / static_cast<double>(classes));
  return scores;
}

std::vector<float> base_scores(const Problem& problem, const Params& params, Loss loss) {
  if (loss == Loss::logistic) return {logistic_base_score(problem.training(), params)};
  if (params.base_score) {
    return std::vector(std::max<std::size_t>(problem.classes(), 1), static_cast<float>(*params.base_score));
  }
  if (loss == Loss::softmax) return softmax_base_scores(problem.training(), problem.classes());
  return {static_cast<float>(mean_label(problem.training()))};
}

std::vector<float> sample_of(std::span<const float> values) {
  constexpr std::size_t kSamples = 4096;
  if (values.size() <= kSamples) return {values.begin(), values.end()};
  std::vector<float> sample(kSamples);
  for (std::size_t at = 0; at < kSamples; ++at) sample[at] = values[random_below(0, at, values.size())];
  return sample;
}

/// The value that 1 / `part` of the values are below; 1 if there are none.
float quantile(std::vector<float> values, std::size_t part) {
  if (values.empty()) return 1;
  const auto place = values.begin() + static_cast<std::ptrdiff_t>(values.size() / part);
  std::ranges::nth_element(values, place);
  return *place;
}

/// The median distance from the median, among targets that are not on it: outliers do not move it.
float typical_spread(std::span<const float> targets) {
  std::vector<float> distances = sample_of(targets);
  const float median = quantile(distances, 2);
  for (float& distance : distances) distance = std::abs(distance - median);
  std::erase(distances, 0.0F);
  return quantile(distances, 2);
}

Resolution needed_resolution(const Dataset& data, Loss loss) {
  constexpr std::size_t kLightPart = 32;
  const float light_weight = quantile(sample_of(data.weights), kLightPart);
  return {light_weight * (loss == Loss::squared_error ? typical_spread(data.labels) : 1), light_weight};
}

FeatureSampling feature_sampling(std::uint32_t features, const Params& params) {
  const std::uint32_t per_tree = share_of(params.colsample_bytree, features);
  const std::uint32_t per_level = share_of(params.colsample_bylevel, per_tree);
  return {features, per_tree, per_level, share_of(params.colsample_bynode, per_level)};
}

}  // namespace

BoostingJob plan_boosting(const Problem& problem, const Params& params) {
  const Dataset& data = problem.training();
  const Loss loss = choose_loss(params.objective, problem.classes());
  const int threads = resolve_threads(params.threads);
  return {.data = data,
          .validation = problem.validation(),
          .cuts = find_cuts(data.features, problem.schema(),
                            {static_cast<std::uint32_t>(params.max_bin.value_or(kMostByteBins))}, threads,
                            problem.reader()),
          .loss = loss,
          .base_scores = base_scores(problem, params, loss),
          .metric = choose_metric(params.eval_metric, loss),
          .growth = {.learning_rate = params.learning_rate,
                     .lambda = params.reg_lambda,
                     .alpha = params.reg_alpha,
                     .gamma = params.gamma,
                     .min_child_weight = params.min_child_weight,
                     .max_delta_step = params.max_delta_step,
                     .min_samples_leaf = static_cast<std::uint32_t>(params.min_samples_leaf),
                     .max_depth = limit_or_none(params.max_depth.value_or(kDefaultDepth)),
                     .max_leaves = limit_or_none(params.max_leaves),
                     .best_first = params.grow_policy == GrowPolicy::leafwise,
                     .random_thresholds = params.splitter == Splitter::random,
                     .seed = static_cast<std::uint64_t>(params.seed),
                     .rows = {static_cast<std::uint32_t>(params.subsample * ~0U)},
                     .features = feature_sampling(data.features.columns, params),
                     .resolution = needed_resolution(data, loss)},
          .threads = threads};
}

}  // namespace tussock

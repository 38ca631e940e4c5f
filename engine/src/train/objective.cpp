#include "train/objective.h"

#include <algorithm>
#include <cmath>
#include <numeric>

#include "fail.h"
#include "train/lambda_mart.h"
#include "tussock/quantiles.h"

namespace tussock {
namespace {

constexpr double kLeastShare = 1e-6;  // Keeps the base score of an absent class finite.

Loss loss_of(Objective objective, std::size_t classes) {
  if (classes > 0) return classes == 2 && objective != Objective::softmax ? Loss::logistic : Loss::softmax;
  switch (objective) {
    case Objective::absolute_error:
      return Loss::absolute_error;
    case Objective::pseudo_huber:
      return Loss::pseudo_huber;
    case Objective::quantile:
      return Loss::quantile;
    case Objective::poisson:
      return Loss::poisson;
    case Objective::gamma:
      return Loss::gamma;
    case Objective::tweedie:
      return Loss::tweedie;
    default:
      return is_ranking(objective) ? Loss::supplied : Loss::squared_error;
  }
}

Link link_of(Loss loss) {
  if (loss == Loss::poisson || loss == Loss::gamma || loss == Loss::tweedie) return Link::exponential;
  return loss == Loss::logistic ? Link::logistic : loss == Loss::softmax ? Link::softmax : Link::identity;
}

/// The rows with just one of their targets.
struct Target {
  std::vector<float> values;
  std::span<const float> weights;
  Processes holders;
  double all_weight;

  Target(const Problem& problem, std::size_t target)
      : values(problem.training().features.rows),
        weights(problem.training().weights),
        holders(problem.holders()),
        all_weight(total_weight(problem.training(), holders)) {
    if (!values.empty()) copy_rows(label_matrix(problem.training()).slice_columns(target, 1), values.data());
  }

  double weight(std::size_t row) const { return weights.empty() ? 1 : weights[row]; }

  double mean() const {
    ExactSum sum;
    for (std::size_t row = 0; row < values.size(); ++row) sum.add(values[row] * weight(row));
    return holders.sum(sum).value() / all_weight;
  }

  double weight_up_to(float limit) const {
    ExactSum weighed;
    for (std::size_t row = 0; row < weights.size(); ++row)
      weighed.add(values[row] <= limit ? weights[row] : 0);
    const auto counted =
        weights.empty() ? std::ranges::count_if(values, [limit](float value) { return value <= limit; }) : 0;
    return holders.sum(weighed).value() + static_cast<double>(holders.sum(counted));
  }

  /// The least value with at least `share` of the weight at or below it, by bisection over the floats.
  float quantile(double share) const {
    const std::vector<float> ends =
        holders.gather(values.empty() ? std::vector<float>()
                                      : std::vector{std::ranges::min(values), std::ranges::max(values)});
    std::int64_t low = order_key(std::ranges::min(ends));
    for (std::int64_t high = order_key(std::ranges::max(ends)); low < high;) {
      const std::int64_t middle = low + (high - low) / 2;
      if (weight_up_to(key_value(static_cast<std::int32_t>(middle))) >= share * all_weight) {
        high = middle;
      } else {
        low = middle + 1;
      }
    }
    return key_value(static_cast<std::int32_t>(low));
  }
};

float logistic_base_score(const Problem& problem, const Params& params) {
  if (params.base_score && (*params.base_score <= 0 || *params.base_score >= 1)) {
    fail_usage("base_score must be a probability between 0 and 1 for binary:logistic");
  }
  const double share = std::clamp(params.base_score ? *params.base_score : Target(problem, 0).mean(),
                                  kLeastShare, 1 - kLeastShare);
  // With scale_pos_weight XGBoost takes one Newton step from 0, and tuned values of it assume that start.
  if (!params.base_score && params.scale_pos_weight != 1) return static_cast<float>(4 * share - 2);
  return logarithm(static_cast<float>(share / (1 - share)));
}

/// The logarithm of each class's share, centred on zero.
std::vector<float> softmax_base_scores(const Problem& problem) {
  const double total = total_weight(problem.training(), problem.holders());
  std::vector<float> scores;
  double sum = 0;
  for (const double weight : class_totals(problem)) {
    sum += scores.emplace_back(logarithm(static_cast<float>(weight / total + kLeastShare)));
  }
  for (float& score : scores)
    score = static_cast<float>(score - sum / static_cast<double>(problem.classes()));
  return scores;
}

float regression_base_score(const Problem& problem, const Params& params, const LossPlan& plan,
                            std::size_t output) {
  const Target target(problem, plan.quantiles.empty() ? output : 0);
  if (plan.link == Link::exponential) {
    const double mean = params.base_score ? *params.base_score : std::max(target.mean(), 1e-30);
    if (mean < 1e-30) fail_usage("base_score must be above 0 for this objective");
    return logarithm(static_cast<float>(mean));
  }
  if (params.base_score || plan.loss == Loss::supplied)
    return static_cast<float>(params.base_score.value_or(0));
  if (plan.loss == Loss::squared_error) return static_cast<float>(target.mean());
  return target.quantile(plan.quantiles.empty() ? 0.5 : plan.quantiles[output]);
}

std::vector<float> base_scores(const Problem& problem, const Params& params, const LossPlan& plan) {
  if (plan.loss == Loss::logistic) return {logistic_base_score(problem, params)};
  if (plan.loss == Loss::softmax) {
    return params.base_score ? std::vector(problem.classes(), static_cast<float>(*params.base_score))
                             : softmax_base_scores(problem);
  }
  std::vector<float> scores(std::max(problem.targets(), plan.quantiles.size()));
  for (std::size_t k = 0; k < scores.size(); ++k) scores[k] = regression_base_score(problem, params, plan, k);
  return scores;
}

/// In no particular order.
std::vector<float> sample_of(std::span<const float> values, const Processes& holders) {
  constexpr std::size_t kSamples = 4096;
  const RowShare share = holders.share(values.size());
  if (share.all <= kSamples) return holders.gather(values);
  std::vector<float> sample;
  for (std::size_t at = 0; at < kSamples; ++at) {
    const std::size_t row = random_below(0, at, share.all) - share.first;
    if (row < values.size()) sample.push_back(values[row]);
  }
  return holders.gather(sample);
}

/// The value that 1 / `part` of the values are below; 1 if there are none.
float low_value(std::vector<float> values, std::size_t part) {
  if (values.empty()) return 1;
  const auto place = values.begin() + static_cast<std::ptrdiff_t>(values.size() / part);
  std::ranges::nth_element(values, place);
  return *place;
}

/// The median distance from the median, or else from 0, among targets that are not on it: outliers do not
/// move it.
float typical_size(const Target& target, bool about_median) {
  std::vector<float> distances = sample_of(target.values, target.holders);
  const float centre = about_median ? low_value(distances, 2) : 0;
  for (float& distance : distances) distance = std::abs(distance - centre);
  std::erase(distances, 0.0F);
  return low_value(distances, 2);
}

/// The g and h of a typical row of weight 1.
Resolution typical_derivatives(const Problem& problem, const LossPlan& plan) {
  constexpr float kTypicalLambda = 1.0F / 16;
  if (plan.loss == Loss::supplied) return {kTypicalLambda, kTypicalLambda};
  if (plan.link == Link::logistic || plan.link == Link::softmax || plan.loss == Loss::gamma) return {};
  float size = INFINITY;
  for (std::size_t k = 0; k < problem.targets(); ++k) {
    size = std::min(size, typical_size(Target(problem, k), plan.link == Link::identity));
  }
  if (plan.link == Link::identity)
    return {plan.loss == Loss::pseudo_huber ? std::min(size, plan.shape) : size, 1};
  if (plan.loss == Loss::tweedie) size = exponential((2 - plan.shape) * logarithm(std::max(size, 1e-30F)));
  return {size, size};
}

void check_labels(const Problem& problem, const Params& params, const LossPlan& plan) {
  const Dataset& data = problem.training();
  if (problem.targets() > 1 && (plan.loss == Loss::quantile || plan.loss == Loss::supplied)) {
    fail_usage("this objective takes one target, not {}", problem.targets());
  }
  if (is_ranking(params.objective) && data.groups.empty())
    fail_usage("a ranking objective needs the query of each row");
  for (std::size_t at = 0; plan.link == Link::exponential && at < data.labels.size(); ++at) {
    if (plan.loss == Loss::gamma ? data.labels[at] > 0 : data.labels[at] >= 0) continue;
    fail_data("the training set, row {}: label {} must be {} 0 for this objective",
              problem.share().first + problem.given_row(at / data.targets()) + 1, data.labels[at],
              plan.loss == Loss::gamma ? "above" : "at least");
  }
}

/// Hands the user's function rows of outputs, and checks what it returns.
SuppliedObjective adapt(const CustomObjective& custom, const Dataset& data, std::size_t outputs) {
  return [&custom, &data, outputs](const SuppliedArrays& arrays) {
    const std::size_t rows = data.features.rows;
    Matrix gradients{rows, outputs};
    Matrix hessians{rows, outputs};
    custom(data, {arrays.scores, rows, outputs, 1, arrays.stride}, gradients.values, hessians.values);
    for (std::size_t row = 0; row < rows; ++row) {
      for (std::size_t k = 0; k < outputs; ++k) {
        const float gradient = arrays.gradients[k * arrays.stride + row] = gradients(row, k);
        const float hessian = arrays.hessians[k * arrays.stride + row] = hessians(row, k);
        if (std::isfinite(gradient) && std::isfinite(hessian) && hessian >= 0) continue;
        fail_data(
            "the custom objective gave gradient {} and hessian {} for its row {}; both must be finite, and "
            "the hessian at least 0",
            gradient, hessian, row + 1);
      }
    }
  };
}

}  // namespace

LossPlan plan_loss(const Problem& problem, const Params& params, const CustomObjective& custom, int threads) {
  constexpr std::size_t kLightPart = 32;
  const Dataset& data = problem.training();
  LossPlan plan{.loss = loss_of(params.objective, problem.classes()),
                .max_delta_step = params.max_delta_step};
  plan.link = link_of(plan.loss);
  plan.shape =
      static_cast<float>(plan.loss == Loss::tweedie ? params.tweedie_variance_power : params.huber_slope);
  if (plan.loss == Loss::poisson) {
    if (plan.max_delta_step == 0) plan.max_delta_step = kPoissonStep;
    plan.shape = exponential(static_cast<float>(plan.max_delta_step));
  }
  if (plan.loss == Loss::quantile) plan.quantiles = parse_quantiles(params.quantile_alpha);
  check_labels(problem, params, plan);
  plan.base_scores = base_scores(problem, params, plan);
  if (custom) {
    plan.loss = Loss::supplied;
    plan.supplied = adapt(custom, data, plan.base_scores.size());
    plan.resolution = {0, 0};  // Nothing is known of its scale, so every tree gets wide bins.
    return plan;
  }
  if (plan.loss == Loss::supplied) plan.supplied = lambda_mart(data, params, threads);
  const float light_weight = low_value(sample_of(data.weights, problem.holders()), kLightPart);
  const Resolution typical = typical_derivatives(problem, plan);
  plan.resolution = {light_weight * typical.gradient, light_weight * typical.hessian};
  return plan;
}

}  // namespace tussock

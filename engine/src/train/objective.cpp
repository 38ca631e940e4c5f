#include "train/objective.h"

#include <algorithm>
#include <cmath>
#include <numeric>

#include "params/fields.h"
#include "train/lambda_mart.h"

namespace tussock {
namespace {

constexpr double kLeastShare = 1e-6;  // Keeps the base score of an absent class finite.
constexpr double kPoissonStep = 0.7;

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

  Target(const Dataset& data, std::size_t target) : values(data.features.rows), weights(data.weights) {
    copy_rows(label_matrix(data).slice_columns(target, 1), values.data());
  }

  double weight(std::size_t row) const { return weights.empty() ? 1 : weights[row]; }

  double mean() const {
    ExactSum sum;
    for (std::size_t row = 0; row < values.size(); ++row) sum.add(values[row] * weight(row));
    return sum.value() / total_weight(weights, values.size());
  }

  /// The least value with at least `share` of the weight at or below it, by bisection over the floats.
  float quantile(double share) const {
    const double wanted = share * total_weight(weights, values.size());
    std::int64_t low = order_key(std::ranges::min(values));
    for (std::int64_t high = order_key(std::ranges::max(values)); low < high;) {
      const std::int64_t middle = low + (high - low) / 2;
      const float limit = key_value(static_cast<std::int32_t>(middle));
      ExactSum below;
      for (std::size_t row = 0; row < weights.size(); ++row)
        below.add(values[row] <= limit ? weights[row] : 0);
      const auto is_below = [limit](float value) { return value <= limit; };
      if ((weights.empty() ? static_cast<double>(std::ranges::count_if(values, is_below)) : below.value()) >=
          wanted) {
        high = middle;
      } else {
        low = middle + 1;
      }
    }
    return key_value(static_cast<std::int32_t>(low));
  }
};

float logistic_base_score(const Dataset& data, const Params& params) {
  if (params.base_score && (*params.base_score <= 0 || *params.base_score >= 1)) {
    fail_usage("base_score must be a probability between 0 and 1 for binary:logistic");
  }
  const double share = std::clamp(params.base_score ? *params.base_score : Target(data, 0).mean(),
                                  kLeastShare, 1 - kLeastShare);
  // With scale_pos_weight XGBoost takes one Newton step from 0, and tuned values of it assume that start.
  if (!params.base_score && params.scale_pos_weight != 1) return static_cast<float>(4 * share - 2);
  return logarithm(static_cast<float>(share / (1 - share)));
}

/// The logarithm of each class's share, centred on zero.
std::vector<float> softmax_base_scores(const Dataset& data, std::size_t classes) {
  const double total = total_weight(data.weights, data.features.rows);
  std::vector<float> scores;
  double sum = 0;
  for (const double weight : class_totals(data, classes)) {
    sum += scores.emplace_back(logarithm(static_cast<float>(weight / total + kLeastShare)));
  }
  for (float& score : scores) score = static_cast<float>(score - sum / static_cast<double>(classes));
  return scores;
}

float regression_base_score(const Dataset& data, const Params& params, const LossPlan& plan,
                            std::size_t output) {
  const Target target(data, plan.quantiles.empty() ? output : 0);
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
  const Dataset& data = problem.training();
  if (plan.loss == Loss::logistic) return {logistic_base_score(data, params)};
  if (plan.loss == Loss::softmax) {
    return params.base_score ? std::vector(problem.classes(), static_cast<float>(*params.base_score))
                             : softmax_base_scores(data, problem.classes());
  }
  std::vector<float> scores(std::max(data.targets(), plan.quantiles.size()));
  for (std::size_t k = 0; k < scores.size(); ++k) scores[k] = regression_base_score(data, params, plan, k);
  return scores;
}

std::vector<float> sample_of(std::span<const float> values) {
  constexpr std::size_t kSamples = 4096;
  if (values.size() <= kSamples) return {values.begin(), values.end()};
  std::vector<float> sample(kSamples);
  for (std::size_t at = 0; at < kSamples; ++at) sample[at] = values[random_below(0, at, values.size())];
  return sample;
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
float typical_size(std::span<const float> targets, bool about_median) {
  std::vector<float> distances = sample_of(targets);
  const float centre = about_median ? low_value(distances, 2) : 0;
  for (float& distance : distances) distance = std::abs(distance - centre);
  std::erase(distances, 0.0F);
  return low_value(distances, 2);
}

/// The g and h of a typical row of weight 1.
Resolution typical_derivatives(const Dataset& data, const LossPlan& plan) {
  constexpr float kTypicalLambda = 1.0F / 16;
  if (plan.loss == Loss::supplied) return {kTypicalLambda, kTypicalLambda};
  if (plan.link == Link::logistic || plan.link == Link::softmax || plan.loss == Loss::gamma) return {};
  float size = INFINITY;
  for (std::size_t k = 0; k < data.targets(); ++k) {
    size = std::min(size, typical_size(Target(data, k).values, plan.link == Link::identity));
  }
  if (plan.link == Link::identity)
    return {plan.loss == Loss::pseudo_huber ? std::min(size, plan.shape) : size, 1};
  if (plan.loss == Loss::tweedie) size = exponential((2 - plan.shape) * logarithm(std::max(size, 1e-30F)));
  return {size, size};
}

void check_labels(const Problem& problem, const Params& params, const LossPlan& plan) {
  const Dataset& data = problem.training();
  if (data.targets() > 1 && (plan.loss == Loss::quantile || plan.loss == Loss::supplied)) {
    fail_usage("this objective takes one target, not {}", data.targets());
  }
  if (is_ranking(params.objective) && data.groups.empty())
    fail_usage("a ranking objective needs the query of each row");
  for (std::size_t at = 0; plan.link == Link::exponential && at < data.labels.size(); ++at) {
    if (plan.loss == Loss::gamma ? data.labels[at] > 0 : data.labels[at] >= 0) continue;
    fail_data("the training set, row {}: label {} must be {} 0 for this objective",
              problem.given_row(at / data.targets()) + 1, data.labels[at],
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
            "the "
            "hessian at least 0",
            gradient, hessian, row + 1);
      }
    }
  };
}

}  // namespace

std::vector<float> parse_quantiles(const std::string& list) {
  std::vector<float> quantiles;
  for (const std::string& entry : split_list(list)) {
    float& quantile = quantiles.emplace_back();
    if (!parse_number(entry, quantile, 0, 1))
      fail_usage("quantile_alpha must list numbers from 0 to 1, not \"{}\"", entry);
  }
  if (quantiles.empty()) fail_usage("quantile_alpha must list at least one number");
  return quantiles;
}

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
  const float light_weight = low_value(sample_of(data.weights), kLightPart);
  const Resolution typical = typical_derivatives(data, plan);
  plan.resolution = {light_weight * typical.gradient, light_weight * typical.hessian};
  return plan;
}

}  // namespace tussock

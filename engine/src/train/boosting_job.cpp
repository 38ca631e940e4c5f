#include "train/boosting_job.h"

#include <algorithm>

#include "train/constraints.h"

namespace tussock {
namespace {

constexpr int kDefaultDepth = 6;

FeatureSampling feature_sampling(std::uint32_t features, const Params& params) {
  const std::uint32_t per_tree = share_of(params.colsample_bytree, features);
  const std::uint32_t per_level = share_of(params.colsample_bylevel, per_tree);
  return {features, per_tree, per_level, share_of(params.colsample_bynode, per_level)};
}

}  // namespace

Buffer<float> by_output(MatrixView rows, std::size_t stride) {
  if (rows.rows * rows.columns == 0) return {};
  Buffer<float> values(rows.columns * stride);
  for (std::size_t k = 0; k < rows.columns; ++k) copy_rows(rows.slice_columns(k, 1), &values[k * stride]);
  return values;
}

Buffer<float> initial_scores(const Dataset& data, std::span<const float> base_scores, std::size_t stride) {
  const std::size_t rows = data.features.rows;
  return by_output(data.base_margins.empty() ? MatrixView{base_scores.data(), rows, base_scores.size(), 0}
                                             : MatrixView{data.base_margins.data(), rows, base_scores.size()},
                   stride);
}

void combine_peaks(std::span<Magnitudes> magnitudes, const Processes& processes) {
  const std::vector<Magnitudes> all = processes.gather(magnitudes);
  for (std::size_t at = 0; at < all.size(); ++at) magnitudes[at % magnitudes.size()].cover(all[at]);
}

void combine_coarse_sums(std::span<Magnitudes> magnitudes, const Processes& processes) {
  std::vector<std::uint64_t> sums;
  for (const Magnitudes& own : magnitudes) sums.insert(sums.end(), {own.gradient_sum, own.hessian_sum});
  processes.sum_each(std::span(sums));
  for (std::size_t at = 0; at < magnitudes.size(); ++at) {
    magnitudes[at].gradient_sum = sums[2 * at];
    magnitudes[at].hessian_sum = sums[2 * at + 1];
  }
}

BoostingJob plan_boosting(const Problem& problem, const Params& params, const LossPlan& loss,
                          const std::optional<RowMetric>& metric, int first_round, int threads) {
  const Dataset& data = problem.training();
  const std::vector<FeatureRule> rules = read_constraints(params, problem.schema());
  const BinStore bins =
      problem.bin_store({static_cast<std::uint32_t>(params.max_bin.value_or(kMostByteBins))});
  return {.data = data,
          .validation = metric ? problem.validation() : std::vector<Dataset>(),
          .cuts = problem.cuts(bins, threads),
          .loss = loss,
          .metric = metric.value_or(RowMetric()),
          .feature_rules = rules,
          .growth = {.learning_rate = params.learning_rate,
                     .lambda = params.reg_lambda,
                     .alpha = params.reg_alpha,
                     .gamma = params.gamma,
                     .min_child_weight = params.min_child_weight,
                     .max_delta_step = loss.max_delta_step,
                     .min_samples_leaf = static_cast<std::uint32_t>(params.min_samples_leaf),
                     .max_depth = limit_or_none(params.max_depth.value_or(kDefaultDepth)),
                     .max_leaves = limit_or_none(params.max_leaves),
                     .best_first = params.grow_policy == GrowPolicy::leafwise,
                     .random_thresholds = params.splitter == Splitter::random,
                     .monotone = std::ranges::any_of(rules, &FeatureRule::direction),
                     .seed = static_cast<std::uint64_t>(params.seed),
                     .rows = {static_cast<std::uint32_t>(params.subsample * ~0U)},
                     .features = feature_sampling(data.features.columns, params),
                     .categories = {static_cast<std::uint32_t>(params.max_cat_to_onehot),
                                    static_cast<std::uint32_t>(params.max_cat_threshold - 1)},
                     .resolution = loss.resolution},
          .first_round = first_round,
          .threads = threads,
          .bins = bins,
          .processes = problem.holders(),
          .share = problem.share(),
          .total_weight = total_weight(data, problem.holders())};
}

}  // namespace tussock

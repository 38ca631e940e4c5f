// LambdaMART (Burges 2010): a logistic loss on each pair of a query's rows that differ in relevance, weighted
// by how much the metric would change if the two swapped ranks. Pairs have one row in the current top few. As
// in XGBoost, a pair counts less the further apart its scores are, and a query's total pull grows only as a
// logarithm.
#include "train/lambda_mart.h"

#include <algorithm>

#include "parallel/parallel.h"
#include "train/query_ranks.h"
#include "tussock/units.h"

#undef HWY_TARGET_INCLUDE
#define HWY_TARGET_INCLUDE "train/lambda_mart.cpp"
#include <hwy/foreach_target.h>
#include <hwy/highway.h>

#ifndef TUSSOCK_RANKED_QUERY
#define TUSSOCK_RANKED_QUERY
namespace tussock {

/// Sums over a row's pairs keep this many lanes on every target, so that their order is fixed.
constexpr std::size_t kPairLanes = 16;

/// A query's rows by rank, padded to whole runs of lanes. Swapping ranks i < j changes the metric by
/// |(gains[i] - gains[j]) * (uppers[i] - lowers[j])|.
struct RankedQuery {
  std::size_t rows = 0;
  std::vector<float> scores, gains, uppers, lowers, gradients, hessians;
  bool by_order_alone = false;  ///< Every such swap counts as 1.
};

}  // namespace tussock
#endif

HWY_BEFORE_NAMESPACE();
namespace tussock::HWY_NAMESPACE {

/// Returns the sum of the pairs' pulls.
float add_pairs(RankedQuery& query, std::size_t top) {
  constexpr float kLeastGap = 0.01F;
  const float* HWY_RESTRICT scores = query.scores.data();
  const float* HWY_RESTRICT gains = query.gains.data();
  const float* HWY_RESTRICT lowers = query.lowers.data();
  float* HWY_RESTRICT gradients = query.gradients.data();
  float* HWY_RESTRICT hessians = query.hessians.data();
  const auto rows = static_cast<int>(query.rows);
  const float least_gap = scores[0] == scores[rows - 1] ? 1 : kLeastGap;
  // Numbers, since a choice by a bool would keep the loop scalar.
  const float flat_change = query.by_order_alone ? 1 : 0;
  const float metric_share = 1 - flat_change;
  float pulls[kPairLanes] = {};
  for (int upper = 0; upper < static_cast<int>(top); ++upper) {
    const float score = scores[upper];
    const float gain = gains[upper];
    const float place = query.uppers[upper];
    float own_gradients[kPairLanes] = {};
    float own_hessians[kPairLanes] = {};
    for (std::size_t first = (upper + 1) / kPairLanes * kPairLanes; first < query.rows; first += kPairLanes) {
#pragma GCC ivdep
#pragma GCC unroll 1
      for (int lane = 0; lane < static_cast<int>(kPairLanes); ++lane) {
        // The loop vectorises only if addresses are 64-bit and comparisons 32-bit.
        const std::size_t lower = first + lane;
        const int rank = static_cast<int>(first) + lane;
        const float gap = score - scores[lower];
        const float surplus = gain - gains[lower];
        const float sign = surplus > 0 ? 1.0F : -1.0F;
        const float metric_change = magnitude(surplus * (place - lowers[lower]));
        const float change = flat_change + metric_share * metric_change;
        const bool is_pair = (rank > upper) & (rank < rows) & (surplus != 0);
        const float weight = (is_pair ? change : 0.0F) / (magnitude(gap) + least_gap);
        const float wrong = sigmoid(-sign * gap);
        const float curvature = 2 * weight * larger(wrong * (1 - wrong), kLeastHessian);
        pulls[lane] += weight * wrong;
        own_gradients[lane] -= sign * (weight * wrong);
        gradients[lower] += sign * (weight * wrong);
        own_hessians[lane] += curvature;
        hessians[lower] += curvature;
      }
    }
    for (std::size_t half = kPairLanes / 2; half > 0; half /= 2) {
      for (std::size_t lane = 0; lane < half; ++lane) {
        own_gradients[lane] += own_gradients[lane + half];
        own_hessians[lane] += own_hessians[lane + half];
      }
    }
    gradients[upper] += own_gradients[0];
    hessians[upper] += own_hessians[0];
  }
  float total = 0;
  for (const float pull : pulls) total += 2 * pull;
  return total;
}

}  // namespace tussock::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#if HWY_ONCE
namespace tussock {
namespace {

HWY_EXPORT(add_pairs);

class LambdaMart {
 public:
  LambdaMart(const Dataset& data, const Params& params, int threads)
      : relevance_(data.labels),
        objective_(params.objective),
        top_(params.lambdarank_num_pair_per_sample),
        threads_(threads),
        queries_(data.groups) {
    check_relevance(relevance_);
    std::vector<std::uint32_t> ideal;
    for (std::size_t query = 0; query < queries_.size(); ++query) {
      rank_rows(relevance_.data(), queries_[query], ideal);
      best_gains_.push_back(static_cast<float>(discounted_gain(relevance_.data(), ideal, top_)));
      while (discounts_.size() < ideal.size()) discounts_.push_back(rank_discount(discounts_.size()));
    }
  }

  void operator()(const SuppliedArrays& arrays) const {
    constexpr std::size_t kQueriesPerTask = 16;
    parallel_blocks(queries_.size(), kQueriesPerTask, threads_, [&](std::size_t begin, std::size_t end, int) {
      RankedQuery query;
      std::vector<std::uint32_t> ranked;
      for (std::size_t number = begin; number < end; ++number) {
        rank_rows(arrays.scores, queries_[number], ranked);
        describe(number, ranked, arrays.scores, query);
        const float pull = best_gains_[number] > 0
                               ? HWY_DYNAMIC_DISPATCH(add_pairs)(query, std::min(top_, ranked.size()))
                               : 0;
        const float factor = (pull > 1e-3F ? logarithm(1 + pull) / pull : 1) / logarithm(2);
        for (std::size_t rank = 0; rank < ranked.size(); ++rank) {
          arrays.gradients[ranked[rank]] = query.gradients[rank] * factor;
          arrays.hessians[ranked[rank]] = query.hessians[rank] * factor;
        }
      }
    });
  }

 private:
  void describe(std::size_t number, std::span<const std::uint32_t> ranked, const float* scores,
                RankedQuery& query) const {
    query.rows = ranked.size();
    query.by_order_alone = objective_ == Objective::rank_pairwise;
    for (auto* values :
         {&query.scores, &query.gains, &query.uppers, &query.lowers, &query.gradients, &query.hessians}) {
      values->assign(ranked.size() + kPairLanes, 0);
    }
    for (std::size_t rank = 0; rank < ranked.size(); ++rank) {
      query.scores[rank] = scores[ranked[rank]];
      query.gains[rank] = relevance_gain(relevance_[ranked[rank]]);
      query.uppers[rank] = query.lowers[rank] = discounts_[rank] / std::max(best_gains_[number], 1.0F);
    }
    if (objective_ == Objective::rank_map) describe_precision(query);
  }

  /// Moving a relevant row between two ranks changes its own precision, and that of each relevant row in
  /// between.
  static void describe_precision(RankedQuery& query) {
    const auto relevant = static_cast<float>(
        std::max<std::size_t>(query.gains.size() - std::ranges::count(query.gains, 0.0F), 1));
    float found = 0;
    float reciprocals = 0;
    for (std::size_t rank = 0; rank < query.rows; ++rank) {
      const float hit = query.gains[rank] = std::min(query.gains[rank], 1.0F);
      const auto place = static_cast<float>(rank + 1);
      query.lowers[rank] = ((found + hit) / place - reciprocals) / relevant;
      reciprocals += hit / place;
      query.uppers[rank] = ((found + 1) / place - reciprocals) / relevant;
      found += hit;
    }
  }

  std::span<const float> relevance_;
  Objective objective_;
  std::size_t top_;
  int threads_;
  UnitRows queries_;
  std::vector<float> best_gains_;
  std::vector<float> discounts_;
};

}  // namespace

SuppliedObjective lambda_mart(const Dataset& data, const Params& params, int threads) {
  return LambdaMart(data, params, threads);
}

}  // namespace tussock
#endif

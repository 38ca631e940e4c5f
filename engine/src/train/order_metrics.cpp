#include <hwy/contrib/sort/vqsort.h>

#include <algorithm>
#include <cmath>
#include <numeric>

#include "fail.h"
#include "train/query_ranks.h"
#include "tussock/metrics.h"
#include "tussock/units.h"

namespace tussock {
namespace {

struct Tally {
  double positive = 0;
  double negative = 0;
};

/// Adds up strip(above, tied) over the runs of equal scores from the top, and returns the sum with the
/// totals.
template <class Strip>
std::pair<double, Tally> sweep(MatrixView scores, std::span<const float> labels,
                               std::span<const float> weights, float positive, const Strip& strip) {
  std::vector<float> values(scores.rows);
  copy_rows(scores, values.data());
  std::vector<std::uint32_t> rows(scores.rows);
  std::iota(rows.begin(), rows.end(), 0);
  std::vector<std::uint32_t> ranked;
  rank_rows(values.data(), rows, ranked);
  double area = 0;
  Tally above;
  Tally tied;
  for (std::size_t at = 0; at < ranked.size(); ++at) {
    const std::uint32_t row = ranked[at];
    (labels[row] == positive ? tied.positive : tied.negative) += weights.empty() ? 1 : weights[row];
    if (at + 1 < ranked.size() && values[ranked[at + 1]] == values[row]) continue;
    area += strip(above, tied);
    above = {above.positive + tied.positive, above.negative + tied.negative};
    tied = {};
  }
  return {area, above};
}

template <class Strip, class Whole>
double mean_area(MatrixView scores, std::span<const float> labels, std::span<const float> weights,
                 const Strip& strip, const Whole& whole) {
  if (labels.size() != scores.rows || (!weights.empty() && weights.size() != scores.rows)) {
    fail_data("there are {} rows of scores, {} labels and {} weights", scores.rows, labels.size(),
              weights.size());
  }
  double sum = 0;
  double weight = 0;
  for (std::size_t column = 0; column < scores.columns; ++column) {
    const auto positive = static_cast<float>(scores.columns == 1 ? 1 : column);
    const auto [area, totals] = sweep(scores.slice_columns(column, 1), labels, weights, positive, strip);
    if (totals.positive == 0 || totals.negative == 0) continue;
    sum += totals.positive * (area / whole(totals));
    weight += totals.positive;
  }
  return weight > 0 ? sum / weight : NAN;
}

/// score_query(ranked rows, depth) gives one query's value.
template <class ScoreQuery>
double mean_over_queries(const RankedRows& rows, std::size_t depth, const ScoreQuery& score_query) {
  const std::size_t count = rows.scores.size();
  if (rows.relevance.size() != count || rows.queries.size() != count ||
      (!rows.weights.empty() && rows.weights.size() != count)) {
    fail_data("ranking needs a relevance and a query for each of the {} rows", count);
  }
  check_relevance(rows.relevance);
  const UnitRows queries(rows.queries);
  std::vector<std::uint32_t> ranked;
  double sum = 0;
  double total_weight = 0;
  for (std::size_t query = 0; query < queries.size(); ++query) {
    rank_rows(rows.scores.data(), queries[query], ranked);
    const double weight = rows.weights.empty() ? 1 : rows.weights[queries[query].front()];
    sum += weight * score_query(ranked, depth == 0 ? ranked.size() : std::min(depth, ranked.size()));
    total_weight += weight;
  }
  return sum / total_weight;
}

}  // namespace

void check_relevance(std::span<const float> relevance) {
  for (std::size_t row = 0; row < relevance.size(); ++row) {
    const float value = relevance[row];
    if (value >= 0 && value <= kHighestRelevance && value == std::trunc(value)) continue;
    fail_data("row {}: relevance {} is not a whole number from 0 to {}", row + 1, value, kHighestRelevance);
  }
}

void rank_rows(const float* values, std::span<const std::uint32_t> rows, std::vector<std::uint32_t>& ranked) {
  thread_local std::vector<std::int64_t> keys;
  thread_local const hwy::Sorter sorter;
  keys.resize(rows.size());
  std::ranges::transform(rows, keys.begin(), [values](std::uint32_t row) {
    return ~order_key(values[row]) * (std::int64_t{1} << 32) + row;
  });
  sorter(keys.data(), keys.size(), hwy::SortAscending());
  ranked.assign(keys.begin(), keys.end());
}

double discounted_gain(const float* relevance, std::span<const std::uint32_t> ranked, std::size_t depth) {
  double gain = 0;
  for (std::size_t rank = 0; rank < std::min(depth, ranked.size()); ++rank) {
    gain += double{relevance_gain(relevance[ranked[rank]])} * rank_discount(rank);
  }
  return gain;
}

double roc_auc(MatrixView scores, std::span<const float> labels, std::span<const float> weights) {
  return mean_area(
      scores, labels, weights,
      [](Tally above, Tally tied) { return tied.negative * (above.positive + tied.positive / 2); },
      [](Tally totals) { return totals.positive * totals.negative; });
}

double precision_recall_auc(MatrixView scores, std::span<const float> labels,
                            std::span<const float> weights) {
  const auto strip = [](Tally above, Tally tied) {
    const double found = above.positive + tied.positive;
    return tied.positive > 0 ? tied.positive * found / (found + above.negative + tied.negative) : 0;
  };
  return mean_area(scores, labels, weights, strip, [](Tally totals) { return totals.positive; });
}

double ndcg(const RankedRows& rows, std::size_t depth) {
  std::vector<std::uint32_t> ideal;
  return mean_over_queries(rows, depth, [&](std::span<const std::uint32_t> ranked, std::size_t top) {
    rank_rows(rows.relevance.data(), ranked, ideal);
    const double best = discounted_gain(rows.relevance.data(), ideal, top);
    return best > 0 ? discounted_gain(rows.relevance.data(), ranked, top) / best : 1;
  });
}

double mean_average_precision(const RankedRows& rows, std::size_t depth) {
  return mean_over_queries(rows, depth, [&](std::span<const std::uint32_t> ranked, std::size_t top) {
    double found = 0;
    double precisions = 0;
    for (std::size_t rank = 0; rank < ranked.size(); ++rank) {
      if (rows.relevance[ranked[rank]] == 0) continue;
      ++found;
      if (rank < top) precisions += found / static_cast<double>(rank + 1);
    }
    return found > 0 ? precisions / std::min(found, static_cast<double>(top)) : 1;
  });
}

}  // namespace tussock

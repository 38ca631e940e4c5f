// Metrics of how well scores order rows. Higher is better. Weights may be empty.
#pragma once

#include <cstdint>
#include <span>

#include "tussock/matrix.h"

namespace tussock {

/// The area under the ROC curve. One column of `scores` is for class 1 against class 0. Several are for each
/// class against the rest, and their areas are averaged by the classes' weights. NaN if the rows are all of
/// one class.
double roc_auc(MatrixView scores, std::span<const float> labels, std::span<const float> weights = {});

/// The area under the precision-recall curve, as scikit-learn's average precision. Otherwise as roc_auc().
double precision_recall_auc(MatrixView scores, std::span<const float> labels,
                            std::span<const float> weights = {});

struct RankedRows {
  std::span<const float> scores;
  std::span<const float> relevance;
  std::span<const std::uint32_t> queries;
  std::span<const float> weights = {};  ///< A query has the weight of its first row.
};

/// Means over the queries, of the top `depth` rows, or of all if that is 0. As in XGBoost, gain is
/// 2^relevance - 1, a query with nothing relevant scores 1, and equal scores keep the order of their rows.
double ndcg(const RankedRows& rows, std::size_t depth = 0);
double mean_average_precision(const RankedRows& rows, std::size_t depth = 0);

}  // namespace tussock

#include "support/reference_booster.h"

#include <algorithm>
#include <numeric>

#include "data/cuts.h"

namespace tussock::testing {
namespace {

using RowList = std::vector<std::size_t>;

struct Totals {
  double g = 0;
  double h = 0;
  int rows = 0;
};

struct ReferenceTree {
  const Rows& data;
  const Params& params;
  const Cuts& cuts;
  std::vector<double> g = {};
  std::vector<double> h = {};

  void add(Totals& totals, std::size_t row) const {
    totals = {totals.g + g[row], totals.h + h[row], totals.rows + 1};
  }

  double weight(const Totals& totals) const {
    const double shrunk = std::copysign(std::max(std::abs(totals.g) - params.reg_alpha, 0.0), totals.g);
    const double free = -shrunk / (totals.h + params.reg_lambda);
    return params.max_delta_step > 0 ? std::clamp(free, -params.max_delta_step, params.max_delta_step) : free;
  }

  double score(const Totals& totals) const {
    const double w = weight(totals);
    return -(2 * totals.g * w + (totals.h + params.reg_lambda) * w * w + 2 * params.reg_alpha * std::abs(w));
  }

  bool is_allowed(const Totals& totals) const {
    return totals.h > 0 && totals.h >= params.min_child_weight && totals.rows >= params.min_samples_leaf;
  }

  bool goes_left(std::size_t row, std::size_t feature, float threshold, bool missing_left) const {
    const float value = data.features(row, feature);
    return std::isnan(value) ? missing_left : value < threshold;
  }

  void grow(const RowList& rows, int depth, std::vector<double>& leaf_values) const {
    Totals total;
    for (const std::size_t row : rows) add(total, row);
    double best_gain = 1e-13 * score(total);
    RowList best_sides[2];
    for (std::size_t feature = 0; depth < params.max_depth.value_or(6) && feature < cuts.size(); ++feature) {
      for (const bool missing_left : {true, false}) {
        for (const float threshold : cuts[feature].thresholds) {
          Totals sides[2];
          for (const std::size_t row : rows)
            add(sides[goes_left(row, feature, threshold, missing_left) ? 0 : 1], row);
          if (!is_allowed(sides[0]) || !is_allowed(sides[1])) continue;
          const double gain = score(sides[0]) + score(sides[1]) - score(total);
          if (gain <= best_gain || gain < params.gamma) continue;
          best_gain = gain;
          best_sides[0] = best_sides[1] = {};
          for (const std::size_t row : rows)
            best_sides[goes_left(row, feature, threshold, missing_left) ? 0 : 1].push_back(row);
        }
      }
    }
    if (best_sides[0].empty()) {
      for (const std::size_t row : rows) leaf_values[row] = params.learning_rate * weight(total);
      return;
    }
    for (const RowList& side : best_sides) grow(side, depth + 1, leaf_values);
  }
};

/// The model's mean for output k, and its hessian.
std::pair<double, double> response(const std::vector<double>& scores, std::size_t k, int classes) {
  if (classes == 0) return {scores[0], 1};
  double total = classes == 2 ? 1 : 0;
  for (const double score : scores) total += std::exp(score);
  const double p = std::exp(scores[k]) / total;
  return {p, (classes == 2 ? 1 : 2) * p * (1 - p)};
}

}  // namespace

std::vector<std::vector<double>> reference_scores(const Rows& rows, int classes, const Params& params) {
  const std::size_t count = rows.labels.size();
  const std::size_t outputs = classes > 2 ? classes : 1;
  const auto weight = [&](std::size_t row) -> double { return rows.weights.empty() ? 1 : rows.weights[row]; };
  const auto target = [&](std::size_t row, std::size_t k) -> double {
    return classes > 2 ? rows.labels[row] == static_cast<float>(k) : rows.labels[row];
  };
  RowList all(count);
  std::iota(all.begin(), all.end(), 0);

  std::vector<double> base;
  for (std::size_t k = 0; k < outputs; ++k) {
    double sum = 0;
    double total = 0;
    for (const std::size_t row : all) {
      sum += weight(row) * target(row, k);
      total += weight(row);
    }
    base.push_back(classes == 0   ? sum / total
                   : classes == 2 ? std::log(sum / (total - sum))
                                  : std::log(sum / total + 1e-6));
  }

  if (params.base_score) base.assign(outputs, *params.base_score);

  const Cuts cuts =
      find_cuts(rows.features, {}, {static_cast<std::uint32_t>(params.max_bin.value_or(256))}, 1);
  std::vector<std::vector<double>> scores(count, base);
  std::vector<double> leaf_values(count);
  for (int round = 0; round < params.n_estimators; ++round) {
    const auto before = scores;
    for (std::size_t k = 0; k < outputs; ++k) {
      ReferenceTree tree{rows, params, cuts};
      for (const std::size_t row : all) {
        const auto [mean, hessian] = response(before[row], k, classes);
        tree.g.push_back(weight(row) * (mean - target(row, k)));
        tree.h.push_back(weight(row) * hessian);
      }
      tree.grow(all, 0, leaf_values);
      for (const std::size_t row : all) scores[row][k] += leaf_values[row];
    }
  }
  return scores;
}

}  // namespace tussock::testing

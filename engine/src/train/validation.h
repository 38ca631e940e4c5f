#pragma once

#include <optional>

#include "data/coded_columns.h"
#include "train/backend.h"
#include "train/problem.h"

namespace tussock {

/// The round that early stopping would keep.
struct BestRound {
  int round = -1;
  double value = 0;
};

/// Follows the validation sets from round to round.
class Validation {
 public:
  /// Checks that the metric suits the objective.
  Validation(const Problem& problem, const Params& params, const LossPlan& loss, const CustomMetric& custom,
             int threads);

  /// The metric, if it is a mean over rows, which a back end can sum.
  const std::optional<RowMetric>& row_metric() const { return row_metric_; }

  /// Scores the sets itself unless the round has their sums.
  void record(int number, const Round& round, const Cuts& cuts);

  std::string_view metric_name() const { return name_; }
  std::span<const double> values() const { return values_; }

  BestRound best;

 private:
  struct CodedSet {
    Cuts cuts;
    CodedColumns columns;
  };

  /// Output k of a row is at k * rows + row.
  struct HostSet {
    MatrixView features;
    Buffer<float> scores;
    std::optional<CodedSet> coded = {};
  };

  void advance(std::size_t set, std::span<const Tree> trees, const Cuts& cuts);
  double mean_of(const ExactSum& sum, std::size_t set) const;
  double measure(std::size_t set) const;
  double measure_order(const Dataset& rows, MatrixView scores) const;

  const Problem& problem_;
  const LossPlan& loss_;
  const CustomMetric& custom_;
  int threads_;
  Metric metric_;
  std::size_t depth_;
  std::string name_;
  std::vector<float> quantiles_;
  std::optional<RowMetric> row_metric_;
  std::vector<double> weights_;
  std::vector<double> offsets_;
  std::vector<HostSet> host_sets_;
  std::vector<double> values_;
};

}  // namespace tussock

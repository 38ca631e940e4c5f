#pragma once

#include <deque>

#include "data/device_reader.h"
#include "tussock/train.h"

namespace tussock {

/// What the caller asked to learn, checked and in the form that every learner wants: features are named,
/// class labels are positions, class weights are part of the row weights, and rows of weight 0 are gone.
/// It borrows the caller's arrays wherever they need no change.
class Problem {
 public:
  Problem(const Dataset& data, const Params& params, const TrainOptions& options, const Backend& backend);
  Problem(const Problem&) = delete;
  Problem& operator=(const Problem&) = delete;
  ~Problem() = default;

  const Schema& schema() const { return schema_; }
  std::size_t classes() const { return schema_.classes.size(); }
  const Dataset& training() const { return training_; }
  const std::vector<Dataset>& validation() const { return validation_; }
  /// Null unless some features are in a device's memory.
  const DeviceReader* reader() const { return reader_; }
  /// Where a training row is in the caller's data.
  std::size_t given_row(std::size_t row) const { return given_rows_.empty() ? row : given_rows_[row]; }

 private:
  std::span<float> keep(std::vector<float> values);
  MatrixView keep_rows(MatrixView features, std::span<const std::size_t> rows);
  Dataset without_weightless_rows(const Dataset& data, std::vector<std::size_t>& rows);
  void drop_weightless_training_rows();
  void name_features();
  void encode_labels(Objective objective);
  void check_classes(Objective objective) const;
  void apply_class_weights(const Params& params);

  Schema schema_;
  Dataset training_;
  std::vector<Dataset> validation_;
  std::vector<std::size_t> given_rows_;
  std::deque<std::vector<float>> storage_;
  const DeviceReader* reader_ = nullptr;
  std::vector<std::shared_ptr<const float>> device_storage_;
};

/// Passes progress to the caller, and throws if the caller cancels.
void report_progress(const TrainOptions& options, const Progress& progress);

/// The sum of the rows' weights, which are 1 if absent.
double total_weight(const Dataset& data);

/// The sum of the weights in each class.
std::vector<double> class_totals(const Dataset& data, std::size_t classes);

}  // namespace tussock

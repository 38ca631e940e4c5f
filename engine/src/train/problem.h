#pragma once

#include "data/bin_store.h"
#include "parallel/processes.h"
#include "tussock/train.h"

namespace tussock {

/// What the caller asked to learn, checked and in the form that every learner wants: features are named,
/// class labels are positions, class weights are part of the row weights, and rows of weight 0 are gone, as
/// are those that early stopping holds out.
/// It borrows the caller's arrays wherever they need no change.
class Problem {
 public:
  /// `holders` are the processes that each hold a part of the rows.
  Problem(const Dataset& data, const Params& params, const TrainOptions& options, const Backend& backend,
          const Processes& holders);
  Problem(const Problem&) = delete;
  Problem& operator=(const Problem&) = delete;
  ~Problem() = default;

  const Schema& schema() const { return schema_; }
  std::size_t classes() const { return schema_.classes.size(); }
  std::size_t targets() const { return targets_; }
  const Processes& holders() const { return holders_; }
  /// Of the training rows.
  RowShare share() const { return share_; }
  const Dataset& training() const { return training_; }
  const std::vector<Dataset>& validation() const { return validation_; }
  /// Null unless some features are in a device's memory.
  const DeviceReader* reader() const { return reader_; }
  /// Where a training row is in the caller's data.
  std::size_t given_row(std::size_t row) const { return given_rows_.empty() ? row : given_rows_[row]; }
  /// The features, or a copy on the host that lasts as long as this does.
  MatrixView on_host(MatrixView features) const;

  BinStore bin_store(Binning binning) const;
  Cuts cuts(const BinStore& store, int threads) const;

  /// Makes the ensemble's margins the base margins of every set.
  void start_from(const Ensemble& ensemble, const Backend& backend, int threads);

 private:
  template <class T>
  T& keep(T value) const;
  MatrixView take_features(MatrixView features, std::span<const std::size_t> rows);
  Dataset take(const Dataset& data, std::span<const std::size_t> rows);
  void drop_weightless_rows();
  void keep_training_rows(std::vector<std::size_t> rows);
  void hold_out(const Params& params);
  void name_features();
  void encode_labels(Objective objective, Collective* collective);
  void check_classes(Objective objective) const;
  void apply_class_weights(const Params& params);

  Processes holders_;
  const BinCache* bins_;
  std::size_t targets_ = 1;
  RowShare share_;
  Schema schema_;
  Dataset training_;
  std::vector<Dataset> validation_;
  std::vector<std::size_t> given_rows_;
  const DeviceReader* reader_ = nullptr;
  mutable std::vector<std::shared_ptr<const void>> storage_;
};

/// Passes progress to the caller, and throws if the caller cancels.
void report_progress(const TrainOptions& options, const Progress& progress);

/// The sum of the weights in each class.
std::vector<double> class_totals(const Problem& problem);

/// The sum of the weights, which are 1 if there are none.
double total_weight(const Dataset& data, const Processes& holders);

}  // namespace tussock

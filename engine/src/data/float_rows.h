// Rows of any matrix, in the form that a walk down a tree reads: consecutive floats.
#pragma once

#include "tussock/matrix.h"

namespace tussock {

bool any_missing(std::span<const float> values);

/// A block of rows. It borrows them if they are floats already, or sparse.
class FloatRows {
 public:
  /// Reuses its memory.
  void assign(MatrixView features);

  const MatrixView& view() const { return view_; }
  std::size_t rows() const { return view_.rows; }
  /// These two are for dense rows.
  bool has_missing() const { return has_missing_; }
  const float* row(std::size_t index) const {
    return static_cast<const float*>(view_.data.address) + index * view_.row_stride;
  }

 private:
  std::vector<float> copy_;
  MatrixView view_;
  bool has_missing_ = false;
};

/// One row at a time, in time that follows its stored entries.
class RowReader {
 public:
  explicit RowReader(MatrixView features) : features_(features) {}

  /// Valid until the next call.
  const float* read(std::size_t row);
  bool has_missing() const { return has_missing_; }

 private:
  MatrixView features_;
  std::vector<float> values_;
  std::span<const std::int32_t> filled_;
  bool has_missing_ = false;
};

}  // namespace tussock

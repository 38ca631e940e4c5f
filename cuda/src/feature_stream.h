// Raw features pass through the device a stretch at a time, and only their codes stay.
#pragma once

#include "arena.h"
#include "data/cuts.h"

namespace tussock::cuda {

/// Room on the device for a stretch of a matrix's rows.
class StagedRows {
 public:
  /// All rows at once.
  explicit StagedRows(MatrixView features)
      : features_(features), stretch_rows_(larger<std::size_t>(features.rows, 1)) {}
  /// A dense matrix goes in pieces, if each row also needs `more_floats`.
  StagedRows(MatrixView features, std::size_t more_floats, std::size_t usable_bytes);

  std::size_t stretch_rows() const { return stretch_rows_; }
  void carve(Arena& arena);
  /// Returns a view that kernels can read, of the stretch that starts at `first_row`.
  MatrixView place(Device& device, std::size_t first_row, int threads) const;

 private:
  MatrixView place_sparse(Device& device) const;

  MatrixView features_;
  std::size_t stretch_rows_;
  Span<float> values_;
  Span<std::int64_t> row_starts_;
  Span<std::int32_t> columns_;
};

/// The binned training data.
class CodedFeatures {
 public:
  CodedFeatures(MatrixView features, const Cuts& cuts, std::size_t usable_bytes);

  /// Whole once fill() has run.
  const Codes& codes() const { return codes_; }
  std::span<const FeatureBins> bins() const { return bins_; }
  /// In a histogram of all features.
  std::uint32_t slots() const { return slots_; }

  void carve(Arena& arena);
  void fill(Device& device, int threads);

 private:
  MatrixView features_;
  StagedRows staged_;
  std::vector<FeatureBins> bins_;
  std::vector<float> thresholds_;
  std::uint32_t slots_ = 0;
  Codes codes_;
};

}  // namespace tussock::cuda

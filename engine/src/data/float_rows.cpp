#include "data/float_rows.h"

#include "core/portable.h"

namespace tussock {
namespace {

bool is_float_rows(MatrixView features) {
  return !features.is_sparse() && !features.data.doubles && features.column_stride == 1;
}

}  // namespace

bool any_missing(std::span<const float> values) {
  int missing = 0;
  for (const float value : values) missing |= is_missing(value) ? -1 : 0;
  return missing != 0;
}

void FloatRows::assign(MatrixView features) {
  view_ = features;
  if (features.is_sparse()) return;
  if (!is_float_rows(features)) {
    copy_.resize(features.rows * features.columns);
    copy_rows(features, copy_.data());
    view_ = {copy_.data(), features.rows, features.columns};
  }
  const std::size_t together = view_.row_stride == view_.columns ? view_.rows : 1;
  has_missing_ = false;
  for (std::size_t at = 0; at < rows() && !has_missing_; at += together)
    has_missing_ = any_missing({row(at), together * view_.columns});
}

const float* RowReader::read(std::size_t row) {
  const SparseEntries& entries = features_.sparse;
  const auto* values = static_cast<const float*>(features_.slice(row, 1).data.address);
  if (!is_float_rows(features_)) {
    values_.resize(features_.columns, entries.absent);
    values = values_.data();
  }
  if (!features_.is_sparse()) {
    if (values == values_.data()) copy_rows(features_.slice(row, 1), values_.data());
    has_missing_ = any_missing({values, features_.columns});
    return values;
  }
  for (const std::int32_t column : filled_) values_[column] = entries.absent;
  filled_ = entries.columns_of(row);
  has_missing_ = is_missing(entries.absent);
  for (std::size_t at = 0; at < filled_.size(); ++at) {
    has_missing_ |= is_missing(values_[filled_[at]] = features_.data[entries.row_starts[row] + at]);
  }
  return values;
}

}  // namespace tussock

// What the cuts need to know of the features, wherever those are and however they are stored.
#pragma once

#include "data/device_reader.h"
#include "parallel/processes.h"
#include "tussock/sparse.h"

namespace tussock {

/// A column's distinct present values in ascending order, as order_key()s, and how often each occurs.
struct ValueCounts {
  std::vector<std::int32_t> keys;
  std::vector<std::uint32_t> counts = {};
};

/// Its results cover the rows of all the processes that hold some.
class ValueCounter {
 public:
  static constexpr std::size_t kFeaturesPerPass = 8;  // Half a cache line of a row-major matrix.

  /// The sample is one random row from each of `samples` equal stretches of the rows.
  ValueCounter(MatrixView features, std::size_t samples, const DeviceReader* reader,
               const Processes& holders);

  Survey survey(int threads) const;
  bool samples_all() const { return samples_all_; }
  std::vector<ValueCounts> in_sample(std::size_t first_column, std::size_t columns, int threads) const;
  /// Those of `columns` that may have a value besides the keys that are `known` for each.
  std::vector<std::size_t> with_other_values(std::span<const std::size_t> columns,
                                             std::span<const ValueCounts* const> known, int threads) const;
  std::vector<ValueCounts> in_all_rows(std::span<const std::size_t> columns, int threads) const;

 private:
  Survey survey_own(int threads) const;
  ValueCounts count_sparse(std::size_t column, bool in_all_rows) const;

  MatrixView features_;
  const DeviceReader* reader_;
  Processes holders_;
  RowShare share_;
  bool samples_all_;
  std::vector<std::size_t> sample_;
  SparseMatrix by_column_;
  std::vector<bool> is_sampled_;
};

}  // namespace tussock

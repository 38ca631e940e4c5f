// What the cuts need to know of the features, wherever those are and however they are stored.
#pragma once

#include "data/device_reader.h"
#include "tussock/sparse.h"

namespace tussock {

/// A column's distinct present values in ascending order, as order_key()s, and how often each occurs.
struct ValueCounts {
  std::vector<std::int32_t> keys;
  std::vector<std::uint32_t> counts = {};
};

class ValueCounter {
 public:
  /// The sample is one random row from each of `samples` equal stretches of the matrix.
  ValueCounter(MatrixView features, std::size_t samples, const DeviceReader* reader);

  Survey survey(int threads) const;
  bool samples_all() const { return sample_.empty(); }
  std::vector<ValueCounts> in_sample(std::size_t first_column, std::size_t columns) const;
  ValueCounts in_all_rows(std::size_t column) const;

 private:
  ValueCounts count_sparse(std::size_t column, bool in_all_rows) const;

  MatrixView features_;
  const DeviceReader* reader_;
  std::vector<std::size_t> sample_;
  SparseMatrix by_column_;
  std::vector<bool> is_sampled_;
};

}  // namespace tussock

#pragma once

#include <span>

#include "core/categories.h"
#include "data/coded_columns.h"

namespace tussock::cpu {

struct RowTest {
  std::uint32_t feature;
  CodeRange left_codes;
  const CategoryList* right_codes = nullptr;  ///< Takes the place of `left_codes`.
};

/// One thread's room for partitioning.
class Partitioner {
 public:
  /// Writes the rows that go left to `out`, then the others, each in their order, and returns how many went
  /// left. `rows` are in ascending order, and `out` may be rows.data().
  std::size_t partition(const CodedColumns& columns, const RowTest& test, std::span<const std::uint32_t> rows,
                        std::uint32_t* out);

 private:
  Buffer<std::uint32_t> rights_;
  /// Both are all zero between calls.
  Buffer<std::uint8_t> goes_right_by_code_;
  Buffer<std::uint8_t> differs_by_row_;
};

}  // namespace tussock::cpu

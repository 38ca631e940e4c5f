#include "cpu/partition.h"

#include <algorithm>
#include <array>

#undef HWY_TARGET_INCLUDE
#define HWY_TARGET_INCLUDE "cpu/partition.cpp"
#include <hwy/foreach_target.h>
#include <hwy/highway.h>

#include "cpu/partition-inl.h"

HWY_BEFORE_NAMESPACE();
namespace tussock::cpu::HWY_NAMESPACE {

template <class CodeOf>
std::size_t partition_by(const CodeOf& code_of, CodeRange left_codes, std::span<const std::uint32_t> rows,
                         std::uint32_t* out, std::uint32_t* rights) {
  // Scalar loads into a block are quicker than the gather instruction on most processors.
  constexpr std::size_t kBlock = 512;
  HWY_ALIGN std::uint32_t codes[kBlock];
  std::size_t left = 0;
  for (std::size_t first = 0; first < rows.size(); first += kBlock) {
    const std::size_t count = smaller(kBlock, rows.size() - first);
    if (const std::size_t top = rows[first]; rows[first + count - 1] - top + 1 == count) {
      for (std::size_t at = 0; at < count; ++at) codes[at] = code_of(top + at);
    } else {
      HWY_UNROLL(8)
      for (std::size_t at = 0; at < count; ++at) codes[at] = code_of(rows[first + at]);
    }
    left += deal_by_codes(codes, left_codes, count, &rows[first], out + left, rights + first - left);
  }
  std::copy_n(rights, rows.size() - left, out + left);
  return left;
}

/// `table`, if there is one, is applied to the column's codes.
std::size_t partition_rows(const void* column, bool long_codes, const std::uint8_t* table,
                           CodeRange left_codes, std::span<const std::uint32_t> rows, std::uint32_t* out,
                           std::uint32_t* rights) {
  return with_code_type(long_codes, [&]<class Code>(Code) {
    const auto* codes = static_cast<const Code*>(column);
    if (table == nullptr)
      return partition_by([codes](std::size_t row) { return codes[row]; }, left_codes, rows, out, rights);
    return partition_by([codes, table](std::size_t row) { return table[codes[row]]; }, left_codes, rows, out,
                        rights);
  });
}

std::size_t partition_by_index(const SparseColumn& column, const std::uint8_t* table, CodeRange left_codes,
                               std::span<const std::uint32_t> rows, std::uint32_t* out,
                               std::uint32_t* rights) {
  const auto code_of = [&column, table](std::size_t row) HWY_ATTR {
    return table == nullptr ? column.code_at(row) : table[column.code_at(row)];
  };
  return partition_by(code_of, left_codes, rows, out, rights);
}

}  // namespace tussock::cpu::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#if HWY_ONCE
namespace tussock::cpu {

HWY_EXPORT(partition_rows);
HWY_EXPORT(partition_by_index);

std::size_t Partitioner::partition(const CodedColumns& columns, const RowTest& test,
                                   std::span<const std::uint32_t> rows, std::uint32_t* out) {
  if (rows.empty()) return 0;
  if (rights_.size() < rows.size()) rights_.ensure(std::min(columns.rows(), 2 * rows.size()));
  const auto mark_codes = [&](std::uint8_t mark) {
    if (test.right_codes == nullptr) return;
    goes_right_by_code_.ensure(columns.long_codes() ? 1 << 16 : 1 << 8);
    for (const std::uint16_t code : std::span(test.right_codes->codes, test.right_codes->count))
      goes_right_by_code_[code] = mark;
  };
  mark_codes(1);
  const std::uint8_t* table = test.right_codes != nullptr ? goes_right_by_code_.data() : nullptr;
  const auto deal = HWY_DYNAMIC_DISPATCH(partition_rows);
  std::size_t left = 0;
  const CodeRange left_codes = table != nullptr ? CodeRange{0, 0} : test.left_codes;
  const SparseColumn* sparse = columns.sparse(test.feature);
  const auto spanned = static_cast<double>(rows.back() - rows.front());
  if (sparse != nullptr && !sparse->index.empty() &&
      static_cast<double>(rows.size()) < 2 * sparse->density * spanned) {
    left = HWY_DYNAMIC_DISPATCH(partition_by_index)(*sparse, table, left_codes, rows, out, rights_.data());
  } else if (sparse != nullptr) {
    // Rows that go the other way than the usual code are marked, and the marks then serve as a column.
    const auto goes_left = [&](std::uint32_t code) {
      return table != nullptr ? table[code] == 0 : test.left_codes.contains(code);
    };
    const std::size_t begin = rows.front();
    const std::size_t end = rows.back() + 1;
    const bool usual_left = goes_left(sparse->usual);
    differs_by_row_.ensure(columns.rows());
    sparse->for_each_between(begin, end, [&](std::size_t row, std::uint32_t code) {
      differs_by_row_[row] = goes_left(code) != usual_left;
    });
    left = deal(differs_by_row_.data(), false, nullptr, usual_left ? CodeRange{0, 0} : CodeRange{1, 1}, rows,
                out, rights_.data());
    sparse->for_each_between(begin, end, [&](std::size_t row, std::uint32_t) { differs_by_row_[row] = 0; });
  } else {
    const void* column = with_code_type(columns.long_codes(), [&]<class Code>(Code) -> const void* {
      return columns.column<Code>(test.feature);
    });
    left = deal(column, columns.long_codes(), table, left_codes, rows, out, rights_.data());
  }
  mark_codes(0);
  return left;
}

}  // namespace tussock::cpu
#endif

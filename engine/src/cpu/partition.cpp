#include "cpu/partition.h"

#include <algorithm>

#undef HWY_TARGET_INCLUDE
#define HWY_TARGET_INCLUDE "cpu/partition.cpp"
#include <hwy/foreach_target.h>
#include <hwy/highway.h>

#include "cpu/partition-inl.h"

HWY_BEFORE_NAMESPACE();
namespace tussock::cpu::HWY_NAMESPACE {

template <class Code>
std::size_t partition_by(const Code* column, CodeRange left_codes, std::span<const std::uint32_t> rows,
                         std::uint32_t* out, std::uint32_t* rights) {
  // Scalar loads into a block are quicker than the gather instruction on most processors.
  constexpr std::size_t kBlock = 512;
  HWY_ALIGN std::uint32_t codes[kBlock];
  std::size_t left = 0;
  for (std::size_t first = 0; first < rows.size(); first += kBlock) {
    const std::size_t count = smaller(kBlock, rows.size() - first);
    HWY_UNROLL(8)
    for (std::size_t at = 0; at < count; ++at) codes[at] = column[rows[first + at]];
    left += deal_by_codes(codes, left_codes, count, &rows[first], out + left, rights + first - left);
  }
  std::copy_n(rights, rows.size() - left, out + left);
  return left;
}

std::size_t partition_rows(const CodedColumns& columns, std::size_t feature, CodeRange left_codes,
                           std::span<const std::uint32_t> rows, std::uint32_t* out, std::uint32_t* scratch) {
  return with_code_type(columns.long_codes(), [&]<class Code>(Code) {
    return partition_by(columns.column<Code>(feature), left_codes, rows, out, scratch);
  });
}

}  // namespace tussock::cpu::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#if HWY_ONCE
namespace tussock::cpu {

HWY_EXPORT(partition_rows);

std::size_t partition_rows(const CodedColumns& columns, std::size_t feature, CodeRange left_codes,
                           std::span<const std::uint32_t> rows, std::uint32_t* out, std::uint32_t* scratch) {
  return HWY_DYNAMIC_DISPATCH(partition_rows)(columns, feature, left_codes, rows, out, scratch);
}

}  // namespace tussock::cpu
#endif

#include "cpu/partition.h"

#include <algorithm>

#undef HWY_TARGET_INCLUDE
#define HWY_TARGET_INCLUDE "cpu/partition.cpp"
#include <hwy/foreach_target.h>
#include <hwy/highway.h>

HWY_BEFORE_NAMESPACE();
namespace tussock::cpu::HWY_NAMESPACE {
namespace hn = hwy::HWY_NAMESPACE;

template <class Code>
std::size_t partition_by(const Code* codes, CodeRange left_codes, std::span<const std::uint32_t> rows,
                         std::uint32_t* out, std::uint32_t* HWY_RESTRICT rights) {
  std::size_t left = 0;
  std::size_t at = 0;
#if HWY_MAX_BYTES >= 32
  const hn::ScalableTag<std::uint32_t> words;
  const hn::RebindToSigned<decltype(words)> offsets;
  const std::size_t lanes = hn::Lanes(words);
  const auto code_mask = hn::Set(words, hwy::LimitsMax<Code>());
  const auto first = hn::Set(words, left_codes.first);
  const auto width = hn::Set(words, left_codes.last - left_codes.first + 1);
  for (; at + lanes <= rows.size(); at += lanes) {
    const auto row = hn::LoadU(words, rows.data() + at);
    const auto bytes = hn::BitCast(offsets, hn::ShiftLeft<sizeof(Code) - 1>(row));
    const auto code =
        hn::And(hn::GatherOffset(words, reinterpret_cast<const std::uint32_t*>(codes), bytes), code_mask);
    const auto goes_left = hn::Lt(hn::Sub(code, first), width);
    // Whole vectors are stored, but never past what has been read.
    hn::StoreU(hn::Compress(row, goes_left), words, out + left);
    hn::StoreU(hn::Compress(row, hn::Not(goes_left)), words, rights + at - left);
    left += hn::CountTrue(words, goes_left);
  }
#endif
  for (; at < rows.size(); ++at) {
    const std::uint32_t row = rows[at];
    out[left] = row;
    rights[at - left] = row;
    left += left_codes.contains(codes[row]) ? 1 : 0;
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

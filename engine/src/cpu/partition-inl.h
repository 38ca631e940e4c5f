// The stable partition that both learners use. Included once for each target.

HWY_BEFORE_NAMESPACE();
namespace tussock::cpu::HWY_NAMESPACE {
namespace hn = hwy::HWY_NAMESPACE;

/// Appends each of `count` 32-bit values to `lefts` or `rights` by its code, and returns how many went left.
/// `lefts` may be `values` or lie before it: whole vectors are stored, but never past what has been read.
template <class T>
HWY_INLINE std::size_t deal_by_codes(const std::uint32_t* codes, CodeRange left_codes, std::size_t count,
                                     const T* values, T* lefts, T* rights) {
  const hn::ScalableTag<std::uint32_t> words;
  const hn::Rebind<T, decltype(words)> items;
  const auto first = hn::Set(words, left_codes.first);
  const auto width = hn::Set(words, left_codes.last - left_codes.first + 1);
  std::size_t left = 0;
  std::size_t at = 0;
  for (; hn::Lanes(words) >= 4 && at + hn::Lanes(words) <= count; at += hn::Lanes(words)) {
    const auto value = hn::LoadU(items, values + at);
    const auto goes_left = hn::RebindMask(items, hn::Lt(hn::Sub(hn::LoadU(words, codes + at), first), width));
    hn::StoreU(hn::Compress(value, goes_left), items, lefts + left);
    hn::StoreU(hn::Compress(value, hn::Not(goes_left)), items, rights + at - left);
    left += hn::CountTrue(items, goes_left);
  }
  for (; at < count; ++at) {
    const T value = values[at];
    lefts[left] = value;
    rights[at - left] = value;
    left += left_codes.contains(codes[at]) ? 1 : 0;
  }
  return left;
}

}  // namespace tussock::cpu::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

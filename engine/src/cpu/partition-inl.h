// The stable partition that both learners use. Included once for each target.

HWY_BEFORE_NAMESPACE();
namespace tussock::cpu::HWY_NAMESPACE {
namespace hn = hwy::HWY_NAMESPACE;

/// For each mask of eight lanes, the lanes that it sets, in order, a byte each.
alignas(64) inline constexpr std::array<std::array<std::uint8_t, 8>, 256> kSetLanes = [] {
  std::array<std::array<std::uint8_t, 8>, 256> table = {};
  for (unsigned mask = 0; mask < table.size(); ++mask) {
    for (unsigned lane = 0, count = 0; lane < 8; ++lane) {
      if ((mask >> lane & 1) != 0) table[mask][count++] = lane;
    }
  }
  return table;
}();

/// Stores the lanes that go left, and the others, each side at the front of a whole vector. Returns how many
/// went left. Only AVX-512 has an instruction for it, and elsewhere Highway 1.0.3's Compress() copies its
/// whole table to the stack for every call, which made partitions ten times slower.
template <class Tag, class T = hn::TFromD<Tag>>
HWY_INLINE std::size_t store_sides(Tag items, hn::Vec<Tag> value, hn::Mask<Tag> goes_left, T* lefts,
                                   T* rights) {
  if constexpr (hn::MaxLanes(Tag()) > 8 || hn::MaxLanes(Tag()) < 4) {
    hn::StoreU(hn::Compress(value, goes_left), items, lefts);
    hn::StoreU(hn::Compress(value, hn::Not(goes_left)), items, rights);
  } else {
    std::uint8_t bits[8] = {};
    hn::StoreMaskBits(items, goes_left, bits);
    const hn::Rebind<std::int32_t, Tag> words;
    const auto store = [&](std::uint8_t mask, T* side) HWY_ATTR {
      const auto lanes =
          hn::PromoteTo(words, hn::LoadU(hn::Rebind<std::uint8_t, Tag>(), kSetLanes[mask].data()));
      hn::StoreU(hn::TableLookupLanes(value, hn::IndicesFromVec(items, lanes)), items, side);
    };
    store(bits[0], lefts);
    store(bits[0] ^ ((1U << hn::MaxLanes(Tag())) - 1), rights);
  }
  return hn::CountTrue(items, goes_left);
}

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
    left += store_sides(items, value, goes_left, lefts + left, rights + at - left);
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

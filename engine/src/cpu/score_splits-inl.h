// The loop over split_score() that every scan of boosting shares. Included once for each target.

#include "cpu/split_screen-inl.h"

HWY_BEFORE_NAMESPACE();
namespace tussock::cpu::HWY_NAMESPACE {
namespace hn = hwy::HWY_NAMESPACE;

/// Writes the score of sending each of `lefts`, less `withheld`, left, and returns the highest. If all are
/// below the node's best, it may write none and return kNoScore.
template <bool General, class BinType, class Integer = typename BinType::Integer>
HWY_INLINE Integer score_splits(const BinType* HWY_RESTRICT lefts, std::size_t count, BinType withheld,
                                const ScanNode& node, int direction, Integer* HWY_RESTRICT scores) {
  const auto total = BinType::from(node.total);
  const ScanRules rules = node.rules;
  Integer highest = kNoScore;
  std::size_t at = 0;
#if HWY_TARGET != HWY_SCALAR
  if (!General && all_lose(lefts, count, withheld, node)) return kNoScore;
  // Left to itself, GCC spends half of the loop's AVX2 instructions on taking the words apart.
  if constexpr (BinType::kWords == 1) {
    constexpr std::size_t kLaneCount = hn::MaxLanes(hn::ScalableTag<std::int32_t>());
    const hn::ScalableTag<std::int32_t> words;
    auto highests = hn::Set(words, kNoScore);
    for (; at + kLaneCount <= count; at += kLaneCount) {
      const hn::ScalableTag<std::int64_t> whole;
      const auto first = hn::BitCast(words, hn::LoadU(whole, lefts[at].words));
      const auto second = hn::BitCast(words, hn::LoadU(whole, lefts[at + kLaneCount / 2].words));
      HWY_ALIGN std::int32_t highs[kLaneCount];
      HWY_ALIGN std::int32_t lows[kLaneCount];
      hn::Store(hn::Sub(hn::ConcatOdd(words, second, first), hn::Set(words, withheld.gradient())), words,
                highs);
      hn::Store(hn::Sub(hn::ConcatEven(words, second, first), hn::Set(words, withheld.hessian())), words,
                lows);
#pragma GCC unroll 1
      for (std::size_t lane = 0; lane < kLaneCount; ++lane)
        scores[at + lane] = split_score<General>(Halves{highs[lane], lows[lane]},
                                                 {total.gradient(), total.hessian()}, rules, direction);
      highests = hn::Max(highests, hn::LoadU(words, scores + at));
    }
    highest = hn::GetLane(hn::MaxOfLanes(words, highests));
  }
#endif
  for (; at < count; ++at) {
    BinType left;
    for (int word = 0; word < BinType::kWords; ++word)
      left.words[word] = lefts[at].words[word] - withheld.words[word];
    scores[at] = split_score<General>(left, total, rules, direction);
    highest = larger(highest, scores[at]);
  }
  return highest;
}

}  // namespace tussock::cpu::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

// A quick proof that none of a run of splits reaches the node's best. Included once for each target.
//
// With S = a + b, contrast_score() is S^2 D^2 / (a b), where D = GL - a G / S. So it is below `best` when
//   D^2 < a (S - a) best / S^2,
// which takes half the instructions and no division. The right side is lowered by more than the rounding of
// both formulas, so whatever is ruled out here would have lost, and the model does not depend on the screen.

HWY_BEFORE_NAMESPACE();
namespace tussock::cpu::HWY_NAMESPACE {
namespace hn = hwy::HWY_NAMESPACE;

#if HWY_TARGET != HWY_SCALAR
/// For narrow bins, and rules that are not general.
class SplitScreen {
 public:
  using Bins = hn::CappedTag<std::int64_t, kLanes>;
  using Words = hn::Repartition<std::int32_t, Bins>;
  using Floats = hn::Repartition<float, Bins>;

  /// Within these ranges no term overflows or loses digits.
  static HWY_INLINE bool applies_to(const ScanNode& node) {
    const std::int64_t best = node.best.candidate.score;
    return best > peak_bits(0x1p-20F) && best < peak_bits(0x1p100F) &&
           node.rules.float_terms.lambda < 0x1p40F;
  }

  HWY_INLINE explicit SplitScreen(const ScanNode& node) {
    // Rounding moves S - a by less than this part of S, and D by less than this part of G, which is d below.
    // Then (|D| + d)^2 <= 1.01 D^2 + 101 d^2.
    constexpr float kRounding = 2e-6F;
    const float lambda = node.rules.float_terms.lambda;
    const auto gradient = static_cast<float>(node.total.gradient);
    const float sum = static_cast<float>(node.total.hessian) + 2 * lambda;
    const float scale =
        0.985F * same_bits<float>(static_cast<std::int32_t>(node.best.candidate.score)) / (sum * sum);
    lambda_ = hn::Set(Floats(), lambda);
    mean_ = hn::Set(Floats(), gradient / sum);
    scale_ = hn::Set(Floats(), scale);
    scaled_sum_ = hn::Set(Floats(), scale * sum * (1 - kRounding));
    slack_ = hn::Set(Floats(), -101 * (kRounding * gradient) * (kRounding * gradient));
    signs_ = hn::Set(Floats(), -1);
  }

  /// Two vectors of left sides.
  HWY_INLINE void add(hn::Vec<Bins> first, hn::Vec<Bins> second) {
    const auto one = hn::BitCast(Words(), first);
    const auto other = hn::BitCast(Words(), second);
    const auto gradient = hn::ConvertTo(Floats(), hn::OddEven(one, hn::Shuffle2301(other)));
    const auto a = hn::Add(hn::ConvertTo(Floats(), hn::OddEven(hn::Shuffle2301(one), other)), lambda_);
    const auto excess = hn::NegMulAdd(mean_, a, gradient);
    const auto bound = hn::MulAdd(a, hn::NegMulAdd(scale_, a, scaled_sum_), slack_);
    signs_ = hn::And(signs_, hn::MulSub(excess, excess, bound));
  }

  HWY_INLINE bool all_lose() const {
    return hn::AllTrue(Words(), hn::Lt(hn::BitCast(Words(), signs_), hn::Zero(Words())));
  }

 private:
  hn::Vec<Floats> lambda_, mean_, scale_, scaled_sum_, slack_, signs_;
};

/// True only if sending any of `lefts`, less `withheld`, left scores below the node's best.
template <class BinType>
HWY_INLINE bool all_lose(const BinType* lefts, std::size_t count, BinType withheld, const ScanNode& node) {
  const SplitScreen::Bins bins;
  constexpr std::size_t kLaneCount = hn::MaxLanes(bins);
  constexpr std::size_t kLeastWorthwhile = 48;
  if (BinType::kWords > 1 || count < kLeastWorthwhile || !SplitScreen::applies_to(node)) return false;
  SplitScreen screen(node);
  const auto add_from = [&](std::size_t at) HWY_ATTR {
    const auto less = hn::Set(bins, withheld.words[0]);
    screen.add(hn::Sub(hn::LoadU(bins, lefts[at].words), less),
               hn::Sub(hn::LoadU(bins, lefts[at + kLaneCount].words), less));
  };
  for (std::size_t at = 0; at + 2 * kLaneCount < count; at += 2 * kLaneCount) add_from(at);
  add_from(count - 2 * kLaneCount);
  return screen.all_lose();
}
#endif

}  // namespace tussock::cpu::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

// The scan of a block of sparse features. Included once for each target by scan.cpp, after its scoring
// functions.

HWY_BEFORE_NAMESPACE();
namespace tussock::cpu::HWY_NAMESPACE {

/// Offers the split at one slot of a plain block exactly, if the node may use it. Returns the next slot
/// that it might use.
template <class BinType>
HWY_NOINLINE std::size_t offer_slot(const ScanTask& task, std::size_t slot, const BinType& running,
                                    ScanNode& node) {
  const auto& members = task.group.sparse->members;
  const SparseBlock::Member& member = *std::prev(std::ranges::upper_bound(
      members, slot, {}, [](const SparseBlock::Member& other) { return other.feature.first_slot; }));
  const std::uint32_t feature = member.feature.feature;
  const std::uint32_t bin = member.split_of_slot(slot);
  const std::uint32_t rank = task.settings.features.rank_in_tree(task.tree_key, feature);
  if (!task.scores(node, feature, rank)) return member.feature.first_slot + member.feature.bins - 1;
  if (!task.settings.random_thresholds || bin == random_bin(node.key, feature, member.feature.bins - 1)) {
    offer_bin<BinType>(node.best, {feature, bin, task.direction(feature)},
                       bin < member.usual ? running.sums() : node.total - running.sums(), {}, node.total,
                       node.rules);
  }
  return slot + 1;
}

/// The first place from `at` whose score is at least `least`, or else one from `count` up.
template <class Integer>
HWY_INLINE std::size_t next_reaching(const Integer* scores, std::size_t at, std::size_t count,
                                     Integer least) {
  const hn::ScalableTag<Integer> tag;
  for (; at < count; at += hn::Lanes(tag)) {
    const auto reaches = hn::Gt(hn::LoadU(tag, scores + at), hn::Set(tag, least - 1));
    if (!hn::AllFalse(tag, reaches)) return at + hn::FindFirstTrue(tag, reaches);
  }
  return at;
}

/// A split scores the same whichever side is called left, and a constraint can only rule it out. So all slots
/// are scored alike, and only those that could win are looked at one by one.
template <bool General, class BinType>
HWY_NOINLINE void score_plain_slots(const ScanTask& task, std::size_t first, std::size_t count,
                                    const BinType* HWY_RESTRICT running,
                                    typename BinType::Integer* HWY_RESTRICT scores, ScanNode& node) {
  const auto highest = score_splits<General>(running, count, BinType(), node, 0, scores);
  const auto least = [&node] {
    return static_cast<typename BinType::Integer>(larger<std::int64_t>(node.best.candidate.score, 0));
  };
  if (highest < least()) return;
  // With the highest offered first, the slots on the way up to it need not be.
  const std::size_t top = next_reaching(scores, 0, count, highest);
  offer_slot(task, first + top, running[top], node);
  // Empty bins repeat a split. The lowest bin wins a tie, and that is at one end of them or the other.
  const std::int8_t* continues_run = &task.group.sparse->continues_run[first];
  const auto repeats = [&](std::size_t at) {
    return at < count && continues_run[at] != 0 &&
           std::ranges::equal(running[at].words, running[at - 1].words);
  };
  for (std::size_t at = 0; highest >= least() && (at = next_reaching(scores, at, count, least())) < count;) {
    at = offer_slot(task, first + at, running[at], node) - first;
    while (!task.settings.random_thresholds && repeats(at) && repeats(at + 1)) ++at;
  }
}

/// Moves `raw` into running sums that start afresh with each run, and leaves it zeroed.
template <class BinType>
HWY_INLINE void sum_runs(std::int64_t* HWY_RESTRICT raw, const std::int8_t* continues_run, std::size_t count,
                         BinType& running, BinType* HWY_RESTRICT sums) {
  constexpr std::size_t kWords = BinType::kWords;
  const auto add = [&](std::size_t at, std::int64_t kept) {
    for (std::size_t word = 0; word < kWords; ++word)
      sums[at].words[word] = running.words[word] = (running.words[word] & kept) + raw[at * kWords + word];
  };
  // Each sum waits for the last, and waits half as long where no run starts.
  constexpr std::size_t kStretch = sizeof(std::int64_t);
  std::size_t first = 0;
  for (; first + kStretch <= count; first += kStretch) {
    std::int64_t all_continue = 0;
    std::memcpy(&all_continue, continues_run + first, kStretch);
    if (all_continue == -1) {
      HWY_UNROLL(8)
      for (std::size_t at = 0; at < kStretch; ++at) add(first + at, -1);
    } else {
      HWY_UNROLL(8)
      for (std::size_t at = 0; at < kStretch; ++at) add(first + at, continues_run[first + at]);
    }
    const hn::CappedTag<std::int64_t, kStretch> tag;
    for (std::size_t at = 0; at < kStretch * kWords; at += hn::Lanes(tag))
      hn::StoreU(hn::Zero(tag), tag, raw + first * kWords + at);
  }
  for (std::size_t at = first; at < count; ++at) add(at, continues_run[at]);
  std::fill(raw + first * kWords, raw + count * kWords, 0);
}

/// Lays a member's running sums out as a dense feature's are, and scores them as one.
template <class BinType>
void score_member(const ScanTask& task, const SparseBlock::Member& member, const BinType* runs,
                  BinType* laid_out, typename BinType::Integer* scores, ScanNode& node) {
  const PanelFeature& feature = member.feature;
  const std::uint32_t rank = task.settings.features.rank_in_tree(task.tree_key, feature.feature);
  if (!task.scores(node, feature.feature, rank)) return;
  for (std::uint32_t bin = 0, slot = 0; bin < feature.slots; ++bin, slot = next_slot(slot, feature.slots)) {
    const Sums side =
        bin + 1 < feature.bins ? runs[member.slot_of_split(bin) - feature.first_slot].sums() : Sums();
    laid_out[slot] = BinType::from(bin < member.usual && bin + 1 < feature.bins ? side : node.total - side);
  }
  score_feature(laid_out, feature, task, scores, node);
}

template <class BinType>
void scan_sparse_as(ScanTask& task) {
  constexpr int kWords = BinType::kWords;
  const SparseBlock& block = *task.group.sparse;
  const std::size_t stride = task.group.raw_stride / 2;
  auto* scratch = reinterpret_cast<BinType*>(task.scratch);
  auto* scores = reinterpret_cast<typename BinType::Integer*>(scratch + 4 * stride);
  BinType running = {};
  // A plain block goes by in pieces that fit the first-level cache, and any other member by member.
  for (std::size_t first = 0, member = 0; first < block.slots; ++member) {
    const std::size_t count =
        block.is_plain ? smaller(kSparsePiece, block.slots - first) : block.members[member].feature.bins - 1;
    const std::size_t offset = (task.group.first_slot + first) * kWords;
    auto* built =
        task.built.stored != nullptr ? reinterpret_cast<BinType*>(task.built.stored + offset) : scratch;
    auto* derived = task.derived.stored != nullptr ? reinterpret_cast<BinType*>(task.derived.stored + offset)
                                                   : scratch + stride;
    sum_runs(task.raw + first * kWords, &block.continues_run[first], count, running, built);
    if (task.parent != nullptr) {
      std::transform(task.parent + offset, task.parent + offset + count * kWords,
                     reinterpret_cast<std::int64_t*>(built), reinterpret_cast<std::int64_t*>(derived),
                     std::minus());
    }
    for (const auto& [node, runs] : {std::pair(&task.built, built), std::pair(&task.derived, derived)}) {
      if (!node->is_scored) continue;
      if (!block.is_plain) {
        score_member(task, block.members[member], runs, scratch + 2 * stride, scores, *node);
      } else if (node->rules.general) {
        score_plain_slots<true>(task, first, count, runs, scores, *node);
      } else {
        score_plain_slots<false>(task, first, count, runs, scores, *node);
      }
    }
    first += count;
  }
}

}  // namespace tussock::cpu::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

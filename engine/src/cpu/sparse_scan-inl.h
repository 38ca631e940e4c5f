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

/// A split scores the same whichever side is called left, and a constraint can only rule it out. So all slots
/// are scored alike, and only those that could win are looked at one by one.
template <bool General, class BinType>
HWY_NOINLINE void score_plain_slots(const ScanTask& task, std::size_t first, std::size_t count,
                                    const BinType* HWY_RESTRICT running,
                                    typename BinType::Integer* HWY_RESTRICT scores, ScanNode& node) {
  const auto highest = score_splits<General>(running, count, BinType(), node, 0, scores);
  const auto could_win = [&node](std::int64_t score) {
    return score >= larger<std::int64_t>(node.best.candidate.score, 0);
  };
  if (!could_win(highest)) return;
  // With the highest offered first, the slots on the way up to it need not be.
  const std::size_t top = std::find(scores, scores + count, highest) - scores;
  offer_slot(task, first + top, running[top], node);
  for (std::size_t at = 0; at < count && could_win(highest);)
    at = could_win(scores[at]) ? offer_slot(task, first + at, running[at], node) - first : at + 1;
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
    std::int64_t* raw = task.raw + first * kWords;
    const std::int8_t* continues_run = &block.continues_run[first];
    for (std::size_t at = 0; at < count; ++at) {
      for (int word = 0; word < kWords; ++word) {
        built[at].words[word] = running.words[word] =
            (running.words[word] & continues_run[at]) + raw[at * kWords + word];
      }
    }
    std::fill_n(raw, count * kWords, 0);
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

#include "cpu/panels.h"

#include <algorithm>
#include <bit>

#include "cpu/sparse_blocks.h"
#include "parallel/parallel.h"

namespace tussock::cpu {
namespace {

constexpr std::uint32_t kScoresPerVector = 16;
constexpr std::size_t kLongCodeGroup = 8;  // Their histograms are large, so fewer share the cache.
constexpr std::size_t kFillRows = 512;

}  // namespace

PanelFeature describe_feature(std::uint32_t feature, const FeatureCuts& cut) {
  return {feature, cut.bins(), ceil_divide(cut.bins(), kScoresPerVector) * kScoresPerVector, cut.has_missing,
          cut.categorical};
}

Panels::~Panels() = default;

Panels::Panels(const CodedColumns& columns, const Cuts& cuts, int threads, const Processes& holders)
    : sparse_blocks_(make_sparse_blocks(columns, cuts, threads, holders)), long_codes_(columns.long_codes()) {
  std::vector<bool> is_in_block(cuts.size());
  for (const SparseBlock& block : sparse_blocks_) {
    std::size_t piece = kSparsePiece;
    for (const SparseBlock::Member& member : block.members) {
      piece = std::max<std::size_t>(piece, member.feature.slots);
      is_in_block[member.feature.feature] = true;
    }
    sparse_groups_.push_back(
        {{}, 0, 2 * piece, false, false, block.slots, block.entries.size() / (columns.rows() + 1) + 1, &block});
  }
  for (std::uint32_t feature = 0; feature < cuts.size(); ++feature) {
    if (cuts[feature].bins() > 1 && !is_in_block[feature]) features_.push_back(describe_feature(feature, cuts[feature]));
  }
  with_code_type(long_codes_, [&]<class Code>(Code) { fill<Code>(columns, threads); });
}

template <class Code>
void Panels::fill(const CodedColumns& columns, int threads) {
  const std::size_t width = std::min<std::size_t>(std::bit_ceil(features_.size()), kPanelFeatures);
  row_bytes_ = width * sizeof(Code);
  bytes_ = Buffer<std::byte>(ceil_divide(features_.size(), width) * columns.rows() * row_bytes_);
  const auto first_code = [&](std::size_t at) {
    return reinterpret_cast<Code*>(bytes_.data()) + at / width * width * columns.rows() + at % width;
  };
  std::vector<std::vector<Code>> slot_tables;
  for (PanelFeature& feature : features_) {
    feature.codes = reinterpret_cast<const std::byte*>(first_code(slot_tables.size()));
    std::vector<Code>& table = slot_tables.emplace_back(feature.slots);
    for (std::uint32_t bin = 0; bin < feature.slots; ++bin) table[bin] = slot_of_bin(bin, feature.slots);
  }
  parallel_blocks(columns.rows(), kFillRows, threads, [&](std::size_t begin, std::size_t end, int) {
    for (std::size_t at = 0; at < features_.size(); ++at) {
      const Code* bins = columns.column<Code>(features_[at].feature);
      const Code* table = slot_tables[at].data();
      Code* slots = first_code(at);
      for (std::size_t row = begin, stride = width; row < end; ++row) slots[row * stride] = table[bins[row]];
    }
  });
}

void Panels::plan(const FeatureSampling& sampling, std::uint64_t tree_key, HistogramPlan& plan) const {
  plan.features.clear();
  plan.groups.clear();
  plan.slots = 0;
  for (PanelFeature feature : features_) {
    feature.rank = sampling.rank_in_tree(tree_key, feature.feature);
    if (feature.rank >= sampling.per_tree) continue;
    feature.first_slot = plan.slots;
    plan.slots += feature.slots;
    plan.features.push_back(feature);
  }
  const bool adjacent = !long_codes_ && plan.features.size() == features_.size();
  const std::size_t group_size = long_codes_ ? kLongCodeGroup : kPanelFeatures;
  for (std::size_t first = 0; first < plan.features.size(); first += group_size) {
    const auto members =
        std::span(plan.features).subspan(first, std::min(group_size, plan.features.size() - first));
    const std::uint32_t raw_stride =
        long_codes_ ? std::ranges::max(members, {}, &PanelFeature::slots).slots + kRawPadding
                    : kByteRawStride;
    plan.groups.push_back({members, row_bytes_, raw_stride, long_codes_, adjacent,
                           members.size() * raw_stride, members.size()});
  }
  plan.cells_per_row = plan.features.size();
  for (FeatureGroup group : sparse_groups_) {
    group.first_slot = plan.slots;
    plan.slots += ceil_divide<std::size_t>(group.raw_slots, kScoresPerVector) * kScoresPerVector;
    plan.cells_per_row += group.cells_per_row;
    plan.groups.push_back(group);
  }
}

}  // namespace tussock::cpu

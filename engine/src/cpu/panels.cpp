#include "cpu/panels.h"

#include <algorithm>
#include <bit>
#include <functional>
#include <map>
#include <utility>

#include "cpu/sparse_blocks.h"
#include "parallel/parallel.h"

namespace tussock::cpu {
namespace {

constexpr std::uint32_t kScoresPerVector = 16;
constexpr std::size_t kLongCodeGroup = 8;  // Their histograms are large, so fewer share the cache.
constexpr std::size_t kFillRows = 512;
constexpr std::size_t kCachedBytes = 16 << 20;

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
    sparse_groups_.push_back({{},
                              {},
                              0,
                              2 * piece,
                              false,
                              false,
                              block.slots,
                              block.entries.size() / (columns.rows() + 1) + 1,
                              &block});
  }
  std::vector<PanelFeature> features;
  for (std::uint32_t feature = 0; feature < cuts.size(); ++feature) {
    if (cuts[feature].bins() > 1 && !is_in_block[feature])
      features.push_back(describe_feature(feature, cuts[feature]));
  }
  make_columns(std::move(features), holders.sum(columns.rows()));
  with_code_type(long_codes_, [&]<class Code>(Code) { fill<Code>(columns, threads); });
}

void Panels::make_columns(std::vector<PanelFeature> features, std::size_t rows) {
  // Taking a bundle apart costs a step for each of its codes in every node, which needs rows to pay for it.
  constexpr std::size_t kRowsPerCode = 64;
  const std::size_t most_codes = long_codes_ ? 0 : std::min<std::size_t>(kMostByteBins, rows / kRowsPerCode);
  std::ranges::stable_sort(features, std::greater(), &PanelFeature::bins);
  features_.reserve(features.size());
  for (std::size_t large = 0, small = features.size(); large < small;) {
    const std::size_t first = features_.size();
    std::size_t codes = features_.emplace_back(features[large++]).bins;
    while (large < small && codes * features[small - 1].bins <= most_codes)
      codes *= features_.emplace_back(features[--small]).bins;
    columns_.push_back({std::span(features_).subspan(first)});
  }
}

template <class Code>
void Panels::fill(const CodedColumns& columns, int threads) {
  const std::size_t width = std::min<std::size_t>(std::bit_ceil(columns_.size()), kPanelFeatures);
  row_bytes_ = width * sizeof(Code);
  bytes_ = Buffer<std::byte>(ceil_divide(columns_.size(), width) * columns.rows() * row_bytes_);
  const auto first_code = [&](std::size_t at) {
    return reinterpret_cast<Code*>(bytes_.data()) + at / width * width * columns.rows() + at % width;
  };
  for (std::size_t at = 0; at < columns_.size(); ++at)
    columns_[at].codes = reinterpret_cast<const std::byte*>(first_code(at));
  std::map<std::uint32_t, std::vector<Code>> slot_tables;
  for (const PanelFeature& feature : features_) {
    std::vector<Code>& table = slot_tables[feature.slots];
    while (table.size() < feature.slots) table.push_back(slot_of_bin(table.size(), feature.slots));
  }
  parallel_blocks(columns.rows(), kFillRows, threads, [&](std::size_t begin, std::size_t end, int) {
    const std::size_t count = end - begin;
    for (std::size_t at = 0, stride = width; at < columns_.size(); ++at) {
      const std::span<const PanelFeature> features = columns_[at].features;
      Code* codes = first_code(at) + begin * stride;
      if (features.size() == 1) {
        const Code* bins = columns.column<Code>(features.front().feature) + begin;
        const Code* table = slot_tables.at(features.front().slots).data();
        for (std::size_t row = 0; row < count; ++row) codes[row * stride] = table[bins[row]];
        continue;
      }
      Code digits[kFillRows] = {};
      for (const PanelFeature feature : features) {
        const Code* bins = columns.column<Code>(feature.feature) + begin;
        for (std::size_t row = 0; row < count; ++row) digits[row] = digits[row] * feature.bins + bins[row];
      }
      for (std::size_t row = 0; row < count; ++row) codes[row * stride] = digits[row];
    }
  });
}

void Panels::plan(const FeatureSampling& sampling, std::uint64_t tree_key, HistogramPlan& plan) const {
  plan.features.clear();
  plan.features.reserve(features_.size());
  plan.columns.clear();
  plan.groups.clear();
  plan.slots = 0;
  for (const PanelColumn& column : columns_) {
    const std::size_t first = plan.features.size();
    bool is_seen = false;
    for (PanelFeature feature : column.features) {
      feature.rank = sampling.rank_in_tree(tree_key, feature.feature);
      is_seen |= feature.rank < sampling.per_tree;
      plan.features.push_back(feature);
    }
    is_seen ? plan.columns.push_back({std::span(plan.features).subspan(first), column.codes})
            : plan.features.resize(first);
  }
  const bool adjacent = !long_codes_ && plan.columns.size() == columns_.size();
  const std::size_t group_size = long_codes_ ? kLongCodeGroup : kPanelFeatures;
  PanelFeature* next = plan.features.data();
  for (std::size_t first = 0; first < plan.columns.size(); first += group_size) {
    const auto members =
        std::span(plan.columns).subspan(first, std::min(group_size, plan.columns.size() - first));
    // The first has the most bins.
    const std::uint32_t raw_stride = long_codes_ ? next->slots + kRawPadding : kByteRawStride;
    const PanelFeature* const first_feature = next;
    // A bundle's features have their raw histograms after those of the columns.
    std::size_t raw_slots = members.size() * raw_stride;
    for (std::size_t at = 0; at < members.size(); ++at) {
      const std::size_t count = members[at].features.size();
      for (const PanelFeature* end = next + count; next != end; ++next) {
        next->first_slot = std::exchange(plan.slots, plan.slots + next->slots);
        next->raw_slot = count == 1 ? at * raw_stride : std::exchange(raw_slots, raw_slots + next->slots);
      }
    }
    plan.groups.push_back({members,
                           {first_feature, next},
                           row_bytes_,
                           raw_stride,
                           long_codes_,
                           adjacent,
                           raw_slots,
                           members.size()});
    plan.groups.back().outgrows_cache = bytes_.size() > kCachedBytes;
  }
  plan.cells_per_row = plan.columns.size();
  for (FeatureGroup group : sparse_groups_) {
    group.first_slot = plan.slots;
    plan.slots += ceil_divide<std::size_t>(group.raw_slots, kScoresPerVector) * kScoresPerVector;
    plan.cells_per_row += group.cells_per_row;
    plan.groups.push_back(group);
  }
}

}  // namespace tussock::cpu

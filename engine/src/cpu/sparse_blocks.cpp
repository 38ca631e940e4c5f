#include "cpu/sparse_blocks.h"

#include <numeric>
#include <optional>

#include "parallel/parallel.h"

namespace tussock::cpu {
namespace {

/// A block's histogram should fit the second-level cache, but a row should have several entries in each
/// block.
constexpr std::size_t kWantedSlots = 1 << 16;
constexpr double kLeastEntriesPerRow = 4;
constexpr std::size_t kMostSlots = std::size_t{1} << 31;

struct Usual {
  std::uint32_t code;
  double density;  ///< The share of rows with another code.
};

bool is_plain(const FeatureCuts& cut) { return !cut.has_missing && !cut.categorical; }

/// By a sample of the rows. Costs are in dense updates for each row.
void choose_dense_columns(const CodedColumns& columns, const Cuts& cuts, const Processes& holders,
                          std::vector<std::optional<Usual>>& chosen) {
  constexpr std::size_t kSampledRows = 256;
  constexpr double kEntryCost = 2;
  constexpr double kRowCost = 16;   // The end of a row's entries is a branch that cannot be predicted.
  constexpr double kBinCost = 100;  // For scanning a member by itself, in all nodes of a tree.
  if (columns.long_codes() || static_cast<double>(cuts.size()) <= kRowCost) return;
  const auto is_dense = [&](std::size_t feature) {
    return columns.sparse(feature) == nullptr && cuts[feature].bins() > 1;
  };
  std::vector<std::size_t> starts = {0};
  for (std::size_t feature = 0; feature < cuts.size(); ++feature)
    starts.push_back(starts.back() + (is_dense(feature) ? cuts[feature].bins() : 0));
  std::vector<std::size_t> counts(starts.back());
  const std::size_t step = (columns.rows() / kSampledRows) | 1;
  for (std::size_t feature = 0; feature < cuts.size(); ++feature) {
    for (std::size_t row = 0; row < columns.rows() && is_dense(feature); row += step)
      ++counts[starts[feature] + columns.column<std::uint8_t>(feature)[row]];
  }
  holders.sum_each(std::span(counts));
  const auto rows = static_cast<double>(holders.sum(columns.rows()));
  const auto sampled = static_cast<double>(holders.sum(ceil_divide(columns.rows(), step)));

  std::vector<std::optional<Usual>> with_dense = chosen;
  double saving = 0;
  for (std::size_t feature = 0; feature < cuts.size(); ++feature) {
    if (!is_dense(feature)) continue;
    const std::span own = std::span(counts).subspan(starts[feature], cuts[feature].bins());
    const auto usual = std::ranges::max_element(own);
    const double density = 1 - static_cast<double>(*usual) / sampled;
    const double cost =
        kEntryCost * density + (is_plain(cuts[feature]) ? 0 : kBinCost * cuts[feature].bins() / rows);
    if (cost > 0.75) continue;
    with_dense[feature] = Usual{static_cast<std::uint32_t>(usual - own.begin()), density};
    saving += 1 - cost;
  }
  if (saving > kRowCost) chosen = std::move(with_dense);
}

/// Calls visit(row, code) for the member's unusual rows from `begin` to `end`.
template <class Visit>
void for_each_entry(const CodedColumns& columns, const SparseBlock::Member& member, std::size_t begin,
                    std::size_t end, std::uint32_t* scratch, const Visit& visit) {
  if (const SparseColumn* sparse = columns.sparse(member.feature.feature))
    return sparse->for_each_between(begin, end, visit);
  const auto* codes = columns.column<std::uint8_t>(member.feature.feature);
  std::size_t count = 0;
  for (std::size_t row = begin, usual = member.usual; row < end; ++row) {
    scratch[count] = row;
    count += codes[row] != usual ? 1 : 0;
  }
  for (const std::uint32_t row : std::span(scratch, count)) visit(row, codes[row]);
}

void fill(SparseBlock& block, const CodedColumns& columns, int threads) {
  constexpr std::size_t kFillRows = 1 << 14;
  block.continues_run.assign(block.slots, -1);
  for (const auto& [feature, usual] : block.members) {
    block.continues_run[feature.first_slot] = 0;
    if (usual + 1 < feature.bins) block.continues_run[feature.first_slot + usual] = 0;
  }
  const auto for_all_entries = [&](const auto& visit) {
    parallel_blocks(columns.rows(), kFillRows, threads, [&](std::size_t begin, std::size_t end, int) {
      std::vector<std::uint32_t> scratch(end - begin);
      for (const SparseBlock::Member& member : block.members) {
        for_each_entry(columns, member, begin, end, scratch.data(),
                       [&](std::size_t row, std::uint32_t code) { visit(member, row, code); });
      }
    });
  };
  block.row_starts = Buffer<std::size_t>(columns.rows() + 2);
  std::size_t* ends = &block.row_starts[1];
  for_all_entries([ends](const SparseBlock::Member&, std::size_t row, std::uint32_t) { ++ends[row + 1]; });
  std::partial_sum(ends, ends + columns.rows() + 1, ends);
  block.entries = Buffer<std::uint32_t>(ends[columns.rows()]);
  for_all_entries([ends, entries = block.entries.data()](const SparseBlock::Member& member, std::size_t row,
                                                         std::uint32_t code) {
    entries[ends[row]++] = member.slot_of_split(code < member.usual ? code : code - 1);
  });
}

}  // namespace

std::vector<SparseBlock> make_sparse_blocks(const CodedColumns& columns, const Cuts& cuts, int threads,
                                            const Processes& holders) {
  std::vector<std::optional<Usual>> chosen(cuts.size());
  for (std::size_t feature = 0; feature < cuts.size(); ++feature) {
    const SparseColumn* column = columns.sparse(feature);
    if (column != nullptr && cuts[feature].bins() > 1)
      chosen[feature] = Usual{column->usual, column->density};
  }
  choose_dense_columns(columns, cuts, holders, chosen);

  std::vector<SparseBlock> blocks;
  for (const bool plain : {true, false}) {
    double entries_per_row = 0;
    bool is_open = false;
    for (std::uint32_t feature = 0; feature < cuts.size(); ++feature) {
      const FeatureCuts& cut = cuts[feature];
      const std::optional<Usual>& usual = chosen[feature];
      if (!usual || plain != is_plain(cut)) continue;
      if (!is_open) blocks.emplace_back().is_plain = plain;
      SparseBlock& block = blocks.back();
      block.members.push_back({describe_feature(feature, cut), usual->code});
      block.members.back().feature.first_slot = block.slots;
      block.slots += cut.bins() - 1;
      entries_per_row = (is_open ? entries_per_row : 0) + usual->density;
      is_open =
          (block.slots < kWantedSlots || entries_per_row < kLeastEntriesPerRow) && block.slots < kMostSlots;
    }
  }
  const bool by_block = std::ssize(blocks) >= 2 * threads;
  parallel_for(blocks.size(), by_block ? threads : 1,
               [&](std::size_t at, int) { fill(blocks[at], columns, by_block ? 1 : threads); });
  return blocks;
}

}  // namespace tussock::cpu

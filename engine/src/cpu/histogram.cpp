// The innermost loop of boosting: one load and one add to memory for each cell. It is scalar, because scatter
// instructions are slower than that, and what matters is to keep the histograms in the first-level cache.
#include "cpu/histogram.h"

#include <array>
#include <bit>
#include <utility>

#include "cpu/sparse_blocks.h"
#include "settled.h"

namespace tussock::cpu {
namespace {

static_assert(std::endian::native == std::endian::little);

constexpr std::size_t kTileRows = 1024;  // Their codes stay in the second-level cache between passes.
constexpr std::size_t kAdjacentPass = 16;
constexpr std::size_t kScatteredPass = 8;  // Each feature's address takes a register.
constexpr std::size_t kShortRow = 8;
constexpr std::size_t kLearnableRows = 16384;  // The processor learns the lengths of fewer.

/// A bin as the compiler's vector type, so that adding it is one instruction on any baseline.
template <int Words>
struct Packed {
  // NOLINTNEXTLINE(modernize-use-using): GCC ignores the attribute on an alias.
  typedef std::int64_t Type __attribute__((vector_size(Words * sizeof(std::int64_t)), aligned(8), may_alias));
};
template <>
struct Packed<1> {
  using Type = std::int64_t;
};

struct Pass {
  const FeatureGroup& group;
  std::size_t first_column;
  const std::int64_t* row_bins;
  std::span<const std::uint32_t> rows;
  std::int64_t* raw;
  std::size_t codes_ahead = kLookAhead;  ///< How many rows ahead codes are fetched.
};

/// Adds `value` at eight codes, or as many as there are, which are the bytes of a word.
template <std::size_t Count>
TUSSOCK_INLINE void add_at_bytes(std::int64_t* raw, std::uint64_t codes, std::int64_t value) {
#pragma GCC unroll 8
  for (std::size_t at = 0; at < (Count < 8 ? Count : 8); ++at) {
    (raw + at * kByteRawStride)[settled(codes & 0xff)] += value;
    codes = settled(codes >> 8);
  }
}

/// Narrow bins and adjacent byte codes. Loads are what the loop is short of, so one fetches eight codes, and
/// does so a row early, where it need not queue behind this row's stores.
template <std::size_t Width>
void add_adjacent_rows(const Pass& pass) {
  static_assert(Width <= 16);
  const std::size_t row_bytes = pass.group.row_bytes;
  const std::byte* codes = pass.group.columns[pass.first_column].codes;
  const std::int64_t* row_bins = pass.row_bins;
  std::int64_t* raw = settled(pass.raw + pass.first_column * kByteRawStride);
  struct Row {
    std::uint64_t first_codes, later_codes;
    std::int64_t value;
  };
  const auto load = [&](std::size_t row) {
    Row loaded{0, 0, row_bins[row]};
    std::memcpy(&loaded.first_codes, codes + row * row_bytes, 8);
    if constexpr (Width > 8) std::memcpy(&loaded.later_codes, codes + row * row_bytes + 8, 8);
    return loaded;
  };
  const auto add = [raw](const Row& row) {
    add_at_bytes<Width>(raw, row.first_codes, row.value);
    if constexpr (Width > 8) add_at_bytes<Width - 8>(raw + 8 * kByteRawStride, row.later_codes, row.value);
  };
  const std::size_t codes_ahead = pass.codes_ahead;
  Row waiting = load(pass.rows.front());
  for (const std::uint32_t& row : pass.rows.subspan(1)) {
    __builtin_prefetch(codes + (&row)[codes_ahead] * row_bytes);
    __builtin_prefetch(row_bins + (&row)[kLookAhead]);
    add(std::exchange(waiting, load(row)));
  }
  add(waiting);
}

template <int Words, class Code, std::size_t Width>
void add_scattered_rows(const Pass& pass) {
  using Value = typename Packed<Words>::Type;
  const std::size_t raw_stride = sizeof(Code) == 1 ? kByteRawStride : pass.group.raw_stride;
  const std::size_t row_bytes = pass.group.row_bytes;
  const auto* row_bins = reinterpret_cast<const Value*>(pass.row_bins);
  Value* raw = settled(reinterpret_cast<Value*>(pass.raw) + pass.first_column * raw_stride);
  const std::byte* columns[Width];
  for (std::size_t at = 0; at < Width; ++at) columns[at] = pass.group.columns[pass.first_column + at].codes;

  for (const std::uint32_t& row : pass.rows) {
    __builtin_prefetch(columns[0] + (&row)[kLookAhead] * row_bytes);
    __builtin_prefetch(row_bins + (&row)[kLookAhead]);
    const std::size_t offset = row * row_bytes;
    const Value value = row_bins[row];
#pragma GCC unroll 8
    for (std::size_t at = 0; at < Width; ++at)
      (raw + at * raw_stride)[settled<std::size_t>(*reinterpret_cast<const Code*>(columns[at] + offset))] +=
          value;
  }
}

template <int Words, class Code, bool Adjacent, std::size_t Width>
void add_rows(const Pass& pass) {
  if constexpr (Adjacent) {
    add_adjacent_rows<Width>(pass);
  } else {
    add_scattered_rows<Words, Code, Width>(pass);
  }
}

template <int Words, class Code, bool Adjacent, std::size_t... Less>
void add_in_passes(Pass pass, std::index_sequence<Less...> /*widths*/) {
  constexpr std::array kByWidth = {&add_rows<Words, Code, Adjacent, Less + 1>...};
  const std::span<const std::uint32_t> rows = pass.rows;
  const std::size_t columns = pass.group.columns.size();
  const std::size_t width = ceil_divide(columns, ceil_divide(columns, kByWidth.size()));
  for (std::size_t first = 0; first < rows.size(); first += kTileRows) {
    pass.rows = rows.subspan(first, smaller(kTileRows, rows.size() - first));
    for (pass.first_column = 0; pass.first_column < columns; pass.first_column += width) {
      // A later pass finds its codes in cache, so it fetches the next tile's while memory is idle.
      const bool fetches_next =
          pass.group.outgrows_cache && pass.first_column > 0 && first + 2 * kTileRows <= rows.size();
      pass.codes_ahead = fetches_next ? kTileRows : kLookAhead;
      kByWidth[smaller(width, columns - pass.first_column) - 1](pass);
    }
  }
}

template <int Words>
void add_sparse_rows(const Pass& pass) {
  using Value = typename Packed<Words>::Type;
  const std::size_t* starts = pass.group.sparse->row_starts.data();
  const std::uint32_t* entries = pass.group.sparse->entries.data();
  const auto* __restrict row_bins = reinterpret_cast<const Value*>(pass.row_bins);
  auto* __restrict raw = reinterpret_cast<Value*>(pass.raw);
  const std::uint32_t* end = pass.rows.data() + pass.rows.size();
  for (const std::uint32_t* row = pass.rows.data(); row != end; ++row) {
    __builtin_prefetch(starts + row[kLookAhead]);
    __builtin_prefetch(entries + starts[row[kLookAhead / 2]]);
    const Value value = row_bins[*row];
    for (std::size_t at = starts[*row], last = starts[*row + 1]; at < last; ++at) raw[entries[at]] += value;
  }
}

/// Where rows have few entries, the end of each would be mispredicted. So their entries are first copied into
/// one list, in whole runs that the next row overwrites.
template <int Words>
void add_short_sparse_rows(const Pass& pass) {
  using Value = typename Packed<Words>::Type;
  constexpr std::size_t kListed = 512;
  const std::size_t* starts = pass.group.sparse->row_starts.data();
  const std::uint32_t* entries = pass.group.sparse->entries.data();
  const auto* __restrict row_bins = reinterpret_cast<const Value*>(pass.row_bins);
  auto* __restrict raw = reinterpret_cast<Value*>(pass.raw);
  std::uint32_t slots[kListed + kShortRow];
  std::uint32_t owners[kListed + kShortRow];
  std::size_t listed = 0;
  const auto add_listed = [&] {
#pragma GCC unroll 4
    for (std::size_t at = 0; at < listed; ++at) raw[slots[at]] += row_bins[owners[at]];
    listed = 0;
  };
  for (const std::uint32_t& place : pass.rows) {
    const std::uint32_t row = place;
    __builtin_prefetch(starts + (&place)[2 * kLookAhead]);
    __builtin_prefetch(entries + starts[(&place)[kLookAhead]]);
    __builtin_prefetch(row_bins + row);
    std::size_t at = starts[row];
    const std::size_t last = starts[row + 1];
    do {
      std::memcpy(slots + listed, entries + at, kShortRow * sizeof(std::uint32_t));
      std::fill_n(owners + listed, kShortRow, row);
      listed += smaller(kShortRow, last - at);
      if (listed >= kListed) add_listed();
    } while ((at += kShortRow) < last);
  }
  add_listed();
}

/// Sums over the top digit's runs give its feature's bins. Adding the runs together then removes that digit.
template <int Words>
void take_apart(std::span<const PanelFeature> features, std::int64_t* joint_words, std::int64_t* raw_words) {
  using Value = typename Packed<Words>::Type;
  auto* joint = reinterpret_cast<Value*>(joint_words);
  std::size_t run = 1;
  for (const PanelFeature& feature : features) run *= feature.bins;
  for (const PanelFeature feature : features) {
    run /= feature.bins;
    auto* raw = reinterpret_cast<Value*>(raw_words) + feature.raw_slot;
    Value first = {};
    for (std::size_t at = 0; at < run; ++at) first += joint[at];
    raw[0] = first;
    for (std::uint32_t bin = 1, slot = kLanes; bin < feature.bins;
         ++bin, slot = next_slot(slot, feature.slots)) {
      Value sum = {};
      for (std::size_t at = 0; at < run; ++at) {
        const Value value = joint[bin * run + at];
        joint[bin * run + at] = Value{};
        joint[at] += value;
        sum += value;
      }
      raw[slot] = sum;
    }
  }
  joint[0] = Value{};
}

}  // namespace

void take_bundles_apart(const FeatureGroup& group, BinKind kind, std::int64_t* raw) {
  for (std::size_t at = 0; group.columns.size() < group.features.size() && at < group.columns.size(); ++at) {
    if (group.columns[at].features.size() == 1) continue;
    with_bin_type(kind, [&]<class BinType>(BinType) {
      take_apart<BinType::kWords>(group.columns[at].features, raw + at * group.raw_stride * BinType::kWords,
                                  raw);
    });
  }
}

void add_to_histogram(const FeatureGroup& group, BinKind kind, const std::int64_t* row_bins,
                      std::span<const std::uint32_t> rows, std::int64_t* raw) {
  const Pass pass{group, 0, row_bins, rows, raw};
  with_bin_type(kind, [&]<class BinType>(BinType) {
    constexpr int kWords = BinType::kWords;
    if (group.sparse != nullptr) {
      const bool is_short =
          group.cells_per_row <= kShortRow && group.sparse->row_starts.size() > kLearnableRows;
      is_short ? add_short_sparse_rows<kWords>(pass) : add_sparse_rows<kWords>(pass);
    } else if (group.long_codes) {
      add_in_passes<kWords, std::uint16_t, false>(pass, std::make_index_sequence<kScatteredPass / 2>());
    } else if (kWords == 1 && group.adjacent) {
      add_in_passes<1, std::uint8_t, true>(pass, std::make_index_sequence<kAdjacentPass>());
    } else {
      add_in_passes<kWords, std::uint8_t, false>(pass, std::make_index_sequence<kScatteredPass>());
    }
  });
}

}  // namespace tussock::cpu

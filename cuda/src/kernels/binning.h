// Kernels that read raw features: for the cuts, which the host places, and to turn values into codes.
#pragma once

#include "core/elementary.h"
#include "core/split.h"
#include "kernels/block.h"
#include "tussock/matrix.h"

namespace tussock::cuda {

struct FeatureBins {
  std::uint32_t bins;
  std::uint32_t first_threshold;
  std::uint32_t first_slot;  ///< Its place in a histogram, if it has more than one bin.
  std::uint32_t usual;       ///< The code of an absent entry of a sparse matrix.
  bool has_missing;
  bool categorical;
};

/// The bin code of every value, row by row, packed into words; or of every entry of a sparse matrix.
struct Codes {
  Span<FeatureBins> features;
  Span<float> thresholds;
  Span<std::uint32_t> words;
  std::uint32_t row_words = 0;
  std::uint32_t word_shift = 0;  ///< A word holds 2^word_shift codes: four bytes, or two long codes.
  SparseEntries sparse;
  Span<std::uint16_t> entries;

  TUSSOCK_INLINE std::uint32_t per_word() const { return 1U << word_shift; }
  TUSSOCK_INLINE std::uint32_t bits() const { return 32U >> word_shift; }

  TUSSOCK_DEVICE std::uint32_t word(std::uint32_t row, std::uint32_t index) const {
    return words[std::size_t{row} * row_words + index];
  }
  TUSSOCK_DEVICE std::uint32_t unpack(std::uint32_t packed, std::uint32_t place) const {
    return (packed >> (place * bits() % 32)) & ((1U << bits()) - 1);
  }
  TUSSOCK_DEVICE std::uint32_t at(std::uint32_t row, std::uint32_t feature) const {
    if (sparse.row_starts == nullptr) return unpack(word(row, feature >> word_shift), feature);
    const std::int64_t place = sparse.find(row, feature);
    return place < 0 ? features[feature].usual : entries[place];
  }

  TUSSOCK_DEVICE std::uint32_t code_of(std::uint32_t feature, float value) const {
    const FeatureBins bins = features[feature];
    return count_passed(thresholds.part(bins.first_threshold, bins.bins - 1).data, bins.bins - 1, value);
  }
};

/// Codes a stretch of rows. A thread makes one word, so that reads and writes are both consecutive.
struct CodeRows {
  static constexpr const char* kName = "binning";
  Codes codes;
  MatrixView values;
  std::size_t first_row;

  template <class Block>
  TUSSOCK_DEVICE void operator()(Block& block) const {
    for_each_in_grid(block, codes.entries.size, [&](std::size_t at) {
      codes.entries[at] =
          static_cast<std::uint16_t>(codes.code_of(codes.sparse.columns[at], values.data[at]));
    });
    for_each_in_grid(block, values.rows * codes.row_words, [&](std::size_t item) {
      const auto first = static_cast<std::uint32_t>(item % codes.row_words) * codes.per_word();
      std::uint32_t packed = 0;
      for (std::uint32_t place = 0; place < codes.per_word() && first + place < values.columns; ++place) {
        packed |= codes.code_of(first + place, values(item / codes.row_words, first + place))
                  << (place * codes.bits());
      }
      codes.words[first_row * codes.row_words + item] = packed;
    });
  }
};

struct SurveyValues {
  static constexpr const char* kName = "survey";
  MatrixView values;
  Span<std::uint32_t> has_missing;
  Span<std::uint64_t> first_infinite;  ///< As row * columns + column.

  template <class Block>
  TUSSOCK_DEVICE void operator()(Block& block) const {
    for_each_in_grid(block, values.rows * values.columns, [&](std::size_t item) {
      const float value = values(item / values.columns, item % values.columns);
      if (is_missing(value)) {
        has_missing[item % values.columns] = 1;
      } else if (exponent_of(value) == 128) {
        block.atomic_min(first_infinite[0], std::uint64_t{item});
      }
    });
  }
};

/// Copies the listed rows, or all if there is no list, into a row-major matrix of floats.
struct GatherRows {
  static constexpr const char* kName = "gather";
  MatrixView values;
  Span<std::size_t> rows;
  Span<float> gathered;

  template <class Block>
  TUSSOCK_DEVICE void operator()(Block& block) const {
    for_each_in_grid(block, gathered.size, [&](std::size_t item) {
      const std::size_t at = item / values.columns;
      gathered[item] = values(rows.size == 0 ? at : rows[at], item % values.columns);
    });
  }
};

}  // namespace tussock::cuda

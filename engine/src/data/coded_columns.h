#pragma once

#include <algorithm>
#include <bit>
#include <span>

#include "data/buffer.h"
#include "data/cuts.h"

namespace tussock {

/// Calls action(Code{}) with the type of the codes: 16 bits if they are long, and otherwise a byte.
template <class Action>
auto with_code_type(bool long_codes, const Action& action) {
  return long_codes ? action(std::uint16_t{}) : action(std::uint8_t{});
}

/// A feature in which most rows have one code. Only the other rows are stored, in ascending order.
struct SparseColumn {
  std::uint32_t usual = 0;
  std::vector<std::uint32_t> rows = {};
  std::vector<std::uint16_t> codes = {};
  double density = 0;  ///< Entries for each row, over all processes.

  /// For 32 rows: which are stored, and how many earlier rows are.
  struct Index {
    std::uint32_t stored = 0;
    std::uint32_t earlier = 0;
  };
  std::vector<Index> index = {};  ///< Empty if it would outweigh the entries.

  /// Needs the index.
  [[gnu::always_inline]] std::uint32_t code_at(std::size_t row) const {
    const Index entry = index[row / 32];
    const std::uint32_t up_to_row = entry.stored << (31 - row % 32);
    return (up_to_row >> 31) == 0 ? usual : codes[entry.earlier + std::popcount(up_to_row) - 1];
  }

  /// Calls visit(row, code) for the stored rows from `begin` to `end`.
  template <class Visit>
  void for_each_between(std::size_t begin, std::size_t end, const Visit& visit) const {
    for (std::size_t at = std::ranges::lower_bound(rows, begin) - rows.begin();
         at < rows.size() && rows[at] < end; ++at) {
      visit(rows[at], codes[at]);
    }
  }
};

/// The bin code of every value, feature by feature.
class CodedColumns {
 public:
  /// Features of a sparse matrix stay sparse unless they have many entries among all `holders`.
  CodedColumns(MatrixView features, const Cuts& cuts, int threads, const Processes& holders = {});

  std::size_t rows() const { return rows_; }
  /// In codes, from one dense column to the next.
  std::size_t stride() const { return stride_; }
  bool long_codes() const { return long_codes_; }
  bool all_dense() const { return sparse_.empty(); }

  /// Null for a dense feature.
  const SparseColumn* sparse(std::size_t feature) const {
    return all_dense() || places_[feature] != kSparse ? nullptr : &sparse_[feature];
  }

  /// For a dense feature.
  template <class Code>
  const Code* column(std::size_t feature) const {
    return reinterpret_cast<const Code*>(bytes_.data()) +
           (all_dense() ? feature : places_[feature]) * stride_;
  }

  /// Writes any feature's byte codes for the rows from `begin` to `end`.
  void copy_codes(std::size_t feature, std::size_t begin, std::size_t end, std::uint8_t* codes) const;

 private:
  static constexpr std::uint32_t kSparse = ~0U;

  void code_dense(MatrixView features, const Cuts& cuts, int threads);
  void code_sparse(MatrixView features, const Cuts& cuts, int threads, const Processes& holders);

  std::size_t rows_;
  std::size_t stride_;
  bool long_codes_;
  Buffer<std::byte> bytes_;
  std::vector<std::uint32_t> places_;
  std::vector<SparseColumn> sparse_;
};

}  // namespace tussock

#include "data/coded_columns.h"

#include "core/portable.h"
#include "data/code_search.h"
#include "parallel/parallel.h"
#include "tussock/sparse.h"

namespace tussock {
namespace {

constexpr std::size_t kBlockRows = 256;
constexpr std::size_t kCacheLine = 64;
/// A column with entries in one of this many rows is as quick and as small when it is dense.
constexpr std::size_t kDenseSpacing = 6;
constexpr std::size_t kIndexedSpacing = 64;

}  // namespace

CodedColumns::CodedColumns(MatrixView features, const Cuts& cuts, int threads, const Processes& holders)
    // An odd number of cache lines keeps the columns of one row out of each other's cache sets.
    : rows_(features.rows),
      stride_((ceil_divide(rows_, kCacheLine) | 1) * kCacheLine),
      long_codes_(needs_long_codes(cuts)) {
  features.is_sparse() ? code_sparse(features, cuts, threads, holders) : code_dense(features, cuts, threads);
}

void CodedColumns::code_dense(MatrixView features, const Cuts& cuts, int threads) {
  bytes_ = Buffer<std::byte>(stride_ * features.columns * (long_codes_ ? 2 : 1));
  std::vector<CodeSearch> searches;
  searches.reserve(cuts.size());
  for (const FeatureCuts& cut : cuts) searches.emplace_back(cut.thresholds);
  parallel_blocks(rows_, kBlockRows, threads, [&](std::size_t begin, std::size_t end, int) {
    with_code_type(long_codes_, [&]<class Code>(Code) {
      for (std::size_t feature = 0; feature < features.columns; ++feature) {
        searches[feature].find(features.slice(begin, end - begin), feature,
                               reinterpret_cast<Code*>(bytes_.data()) + feature * stride_ + begin);
      }
    });
  });
}

void CodedColumns::code_sparse(MatrixView features, const Cuts& cuts, int threads, const Processes& holders) {
  const SparseMatrix by_column = transpose(features);
  const auto entries_of = [&](std::size_t feature) {
    return MatrixView(by_column).sparse.columns_of(feature);
  };
  std::vector<std::size_t> entries(cuts.size());
  for (std::size_t feature = 0; feature < cuts.size(); ++feature)
    entries[feature] = entries_of(feature).size();
  holders.sum_each(std::span(entries));
  const std::size_t all_rows = holders.sum(rows_);
  std::uint32_t dense = 0;
  for (const std::size_t count : entries)
    places_.push_back(count * kDenseSpacing >= all_rows ? dense++ : kSparse);
  bytes_ = Buffer<std::byte>(stride_ * dense * (long_codes_ ? 2 : 1));
  sparse_.resize(cuts.size());
  parallel_for(cuts.size(), threads, [&](std::size_t feature, int) {
    const std::span rows = entries_of(feature);
    SparseColumn column{cuts[feature].code_of(features.sparse.absent),
                        {},
                        std::vector<std::uint16_t>(rows.size()),
                        static_cast<double>(entries[feature]) / static_cast<double>(all_rows)};
    CodeSearch(cuts[feature].thresholds)
        .find({by_column.values.data() + by_column.row_starts[feature], rows.size(), 1}, 0,
              column.codes.data());
    if (places_[feature] != kSparse) {
      return with_code_type(long_codes_, [&]<class Code>(Code) {
        Code* codes = reinterpret_cast<Code*>(bytes_.data()) + places_[feature] * stride_;
        std::fill_n(codes, rows_, column.usual);
        for (std::size_t at = 0; at < rows.size(); ++at) codes[rows[at]] = column.codes[at];
      });
    }
    column.rows.reserve(rows.size());
    for (std::size_t at = 0; at < rows.size(); ++at) {
      if (column.codes[at] != column.usual) column.rows.push_back(rows[at]);
    }
    std::erase(column.codes, column.usual);
    column.index.resize(column.rows.size() * kIndexedSpacing >= rows_ ? ceil_divide<std::size_t>(rows_, 32)
                                                                      : 0);
    for (std::size_t at = column.rows.size(); !column.index.empty() && at-- > 0;) {
      SparseColumn::Index& entry = column.index[column.rows[at] / 32];
      entry = {entry.stored | 1U << column.rows[at] % 32, static_cast<std::uint32_t>(at)};
    }
    sparse_[feature] = std::move(column);
  });
}

void CodedColumns::copy_codes(std::size_t feature, std::size_t begin, std::size_t end,
                              std::uint8_t* codes) const {
  const SparseColumn* stored = sparse(feature);
  if (stored == nullptr) return void(std::copy_n(column<std::uint8_t>(feature) + begin, end - begin, codes));
  std::fill_n(codes, end - begin, stored->usual);
  stored->for_each_between(begin, end,
                           [&](std::size_t row, std::uint16_t code) { codes[row - begin] = code; });
}

}  // namespace tussock

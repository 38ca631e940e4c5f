#include "data/coded_columns.h"

#include "core/portable.h"
#include "data/code_search.h"
#include "parallel/parallel.h"

namespace tussock {
namespace {

constexpr std::size_t kBlockRows = 256;
constexpr std::size_t kCacheLine = 64;

}  // namespace

CodedColumns::CodedColumns(MatrixView features, const Cuts& cuts, int threads)
    // An odd number of cache lines keeps the columns of one row out of each other's cache sets.
    : rows_(features.rows),
      stride_((ceil_divide(rows_, kCacheLine) | 1) * kCacheLine),
      long_codes_(needs_long_codes(cuts)),
      bytes_(stride_ * features.columns * (long_codes_ ? 2 : 1)) {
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

}  // namespace tussock

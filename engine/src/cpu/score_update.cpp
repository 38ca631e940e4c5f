#include "cpu/score_update.h"

#include "parallel/parallel.h"
#include "predict/predict.h"

namespace tussock::cpu {

void update_scores(const BinnedData& data, MatrixView features, const GrowingTree& grown, const Tree& tree,
                   float* scores, std::size_t stride, int threads) {
  constexpr std::size_t kBlockRows = 8192;
  constexpr std::size_t kCopyStride = kBlockRows + 64;
  const CodedColumns& columns = data.columns;
  if (columns.long_codes() || !LeafRouter::can_route(grown.nodes.size())) {
    return add_trees({&tree, 1}, features, scores, stride, threads);
  }
  // If some columns are sparse, those that the tree uses are written out for each block of rows.
  std::vector<std::uint32_t> copied;
  const LeafRouter router(std::span(grown.nodes), [&](const GrownNode& split) {
    LeafRouter::Test test{split.feature, split.left_codes(data.cuts[split.feature].has_missing)};
    if (!columns.all_dense()) {
      test.column = copied.size();
      copied.push_back(split.feature);
    }
    if (split.categorical) {
      const CategoryList& list = grown.lists[split.bin];
      test.right_codes.emplace(list.codes, list.codes + list.count);
    }
    return test;
  });
  std::vector<Buffer<std::uint8_t>> copies(threads);
  parallel_blocks(columns.rows(), kBlockRows, threads, [&](std::size_t begin, std::size_t end, int worker) {
    float* block_scores = scores + tree.output * stride + begin;
    if (columns.all_dense()) {
      return router.add_to_scores(columns.column<std::uint8_t>(0) + begin, columns.stride(), end - begin,
                                  block_scores);
    }
    copies[worker].ensure(copied.size() * kCopyStride);
    for (std::size_t at = 0; at < copied.size(); ++at)
      columns.copy_codes(copied[at], begin, end, &copies[worker][at * kCopyStride]);
    router.add_to_scores(copies[worker].data(), kCopyStride, end - begin, block_scores);
  });
}

}  // namespace tussock::cpu

#include "train/coded_scores.h"

#include <cmath>

#include "data/value_counts.h"
#include "parallel/parallel.h"
#include "predict/leaf_router.h"

namespace tussock {

std::optional<Cuts> cuts_for_other_rows(MatrixView features, Cuts cuts, int threads) {
  if (features.rows == 0) return {};
  const Survey survey = ValueCounter(features, features.rows, nullptr, {}).survey(threads);
  for (std::size_t feature = 0; feature < cuts.size(); ++feature) {
    FeatureCuts& cut = cuts[feature];
    if (survey.has_missing[feature] != 0 && !cut.has_missing && cut.bins() > 1) {
      cut.thresholds.insert(cut.thresholds.begin(), -INFINITY);
      cut.has_missing = true;
    }
    const auto categories = static_cast<float>(cut.bins() - (cut.has_missing ? 1 : 0));
    for (std::size_t row = 0; cut.categorical && row < features.rows; ++row) {
      const float value = features(row, feature);
      if (value < 0 || value >= categories || value > std::trunc(value)) return {};
    }
  }
  return needs_long_codes(cuts) ? std::nullopt : std::optional(std::move(cuts));
}

bool add_by_codes(const Tree& tree, const CodedColumns& columns, const Cuts& cuts, float* scores,
                  int threads) {
  constexpr std::size_t kBlockRows = 8192;
  constexpr std::size_t kCopyStride = kBlockRows + 64;
  if (columns.long_codes() || !LeafRouter::can_route(tree.nodes.size())) return false;
  // If some columns are sparse, those that the tree uses are written out for each block of rows.
  std::vector<std::uint32_t> copied;
  const LeafRouter router(std::span(tree.nodes), [&](const Node& split) {
    const FeatureCuts& cut = cuts[split.index()];
    const std::uint32_t missing_right = cut.has_missing && !split.missing_left() ? 1 : 0;
    LeafRouter::Test test{split.index(),
                          {missing_right, split.is_categorical() ? 0 : cut.code_of(split.value) - 1}};
    if (!columns.all_dense()) {
      test.column = copied.size();
      copied.push_back(split.index());
    }
    if (split.is_categorical()) {
      std::vector<std::uint16_t>& codes = test.right_codes.emplace(missing_right, 0);
      for (const std::uint32_t category : tree.category_sets[static_cast<std::size_t>(split.value)])
        codes.push_back(category + (cut.has_missing ? 1 : 0));
    }
    return test;
  });
  std::vector<Buffer<std::uint8_t>> copies(threads);
  parallel_blocks(columns.rows(), kBlockRows, threads, [&](std::size_t begin, std::size_t end, int worker) {
    if (columns.all_dense())
      return router.add_to_scores(columns.column<std::uint8_t>(0) + begin, columns.stride(), end - begin,
                                  scores + begin);
    copies[worker].ensure(copied.size() * kCopyStride);
    for (std::size_t at = 0; at < copied.size(); ++at)
      columns.copy_codes(copied[at], begin, end, &copies[worker][at * kCopyStride]);
    router.add_to_scores(copies[worker].data(), kCopyStride, end - begin, scores + begin);
  });
  return true;
}

}  // namespace tussock

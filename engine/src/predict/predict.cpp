#include "predict/predict.h"

#include <algorithm>
#include <cmath>

#include "fail.h"
#include "parallel/parallel.h"
#include "predict/link_block.h"

namespace tussock {
namespace {

/// Fewer rows than this would leave too many lanes empty, or too few walks under way.
constexpr std::size_t kLeastBatchRows = 24;
/// In rows times trees; less is over before another thread has woken.
constexpr std::size_t kLeastParallelWork = 4096;
/// A block's rows stay in the second-level cache while one tree after another passes through it.
constexpr std::size_t kWalkedBlockBytes = std::size_t{512} << 10;
constexpr std::size_t kSharedCacheBytes = std::size_t{16} << 20;
constexpr std::size_t kShortRowBytes = 256;

/// Calls visit(rows, begin) for blocks of the features.
template <class Visit>
void for_each_block(MatrixView features, std::size_t sums_per_row, std::size_t tree_nodes, int threads,
                    const Visit& visit) {
  constexpr std::size_t kLeastBlockRows = 256;
  const std::size_t row_bytes = sizeof(float) * (features.columns + sums_per_row);
  // A large tree takes long to fetch, so more rows should pass while it is there. Short ones may come from
  // memory, as they are read in order, but long ones must stay in the last-level cache.
  const std::size_t cached_rows = kSharedCacheBytes / std::max(threads, 4) / row_bytes;
  const std::size_t most_rows =
      std::max({kLeastBlockRows, kWalkedBlockBytes / row_bytes,
                row_bytes <= kShortRowBytes ? 4 * tree_nodes : std::min(4 * tree_nodes, cached_rows)});
  const std::size_t blocks =
      std::max<std::size_t>(ceil_divide(features.rows, most_rows * threads), 1) * threads;
  std::vector<FloatRows> packed(threads);
  parallel_blocks(features.rows, std::max(kLeastBatchRows, ceil_divide(features.rows, blocks)), threads,
                  [&](std::size_t begin, std::size_t end, int worker) {
                    packed[worker].assign(features.slice(begin, end - begin));
                    visit(packed[worker], begin);
                  });
}

int useful_threads(std::size_t rows, std::size_t trees, int threads) {
  return rows * trees < kLeastParallelWork ? 1 : threads;
}

}  // namespace

void check_base_margins(std::span<const float> margins, std::size_t rows, const Ensemble& ensemble) {
  if (margins.empty()) return;
  if (ensemble.link == Link::average) fail_usage("base margins are for boosting, not forests");
  if (margins.size() != rows * ensemble.outputs()) {
    fail_data("{} rows of {} outputs need {} base margins, not {}", rows, ensemble.outputs(),
              rows * ensemble.outputs(), margins.size());
  }
  const auto unusual = std::ranges::find_if(margins, [](float margin) { return !std::isfinite(margin); });
  if (unusual == margins.end()) return;
  fail_data("row {}: the base margin is missing or infinite",
            (unusual - margins.begin()) / ensemble.outputs() + 1);
}

void add_trees(std::span<const Tree> trees, MatrixView features, float* scores, std::size_t stride,
               int threads) {
  const WalkedTrees walked(trees, 1);
  for_each_block(features, 1, 0, useful_threads(features.rows, trees.size(), threads),
                 [&](const FloatRows& rows, std::size_t begin) {
                   for (std::size_t tree = 0; tree < trees.size(); ++tree)
                     walked.add_one(tree, rows, {}, scores + begin, 1, stride);
                 });
}

Predictor::Predictor(const Ensemble& ensemble)
    : ensemble_(ensemble),
      walked_(ensemble.trees, ensemble.outputs()),
      complete_(CompleteTrees::make(ensemble.trees)) {}

void Predictor::add_all(const float* row, bool has_missing, float* sums) const {
  complete_ ? complete_->add_all(row, sums) : walked_.add_all(row, has_missing, sums);
}

void Predictor::predict_row(std::span<const float> features, float* prediction) const {
  std::ranges::copy(ensemble_.base_scores, prediction);
  add_all(features.data(), !complete_ && any_missing(features), prediction);
  apply_link(ensemble_.link, prediction, static_cast<int>(ensemble_.outputs()), ensemble_.trees.size());
}

float* Predictor::start_row(const PredictionJob& job, std::size_t row) const {
  const std::size_t outputs = ensemble_.outputs();
  const float* first =
      job.base_margins.empty() ? ensemble_.base_scores.data() : &job.base_margins[row * outputs];
  float* sums = &job.predictions[row * width(job.margins)];
  for (std::size_t k = 0; k < outputs; ++k) sums[k] = first[k];
  return sums;
}

void Predictor::finish_row(const PredictionJob& job, std::size_t row) const {
  apply_link(job.link(ensemble_), &job.predictions[row * width(job.margins)],
             static_cast<int>(ensemble_.outputs()), ensemble_.trees.size());
}

const RoutedTrees* Predictor::routed() const {
  std::call_once(routed_once_, [this] { routed_ = RoutedTrees::make(ensemble_.trees, ensemble_.outputs()); });
  return routed_ ? &*routed_ : nullptr;
}

void Predictor::predict(PredictionJob job) const {
  job.threads = useful_threads(job.features.rows, ensemble_.trees.size(), job.threads);
  if (job.features.rows < kLeastBatchRows || job.features.is_sparse()) return walk_by_row(job);
  const RoutedTrees* trees = routed();
  trees != nullptr ? route(*trees, job) : walk_by_tree(job);
}

void Predictor::route(const RoutedTrees& trees, const PredictionJob& job) const {
  constexpr std::size_t kRows = RoutedTrees::kBlockRows;
  const std::size_t outputs = ensemble_.outputs();
  std::vector<Buffer<std::uint8_t>> codes(job.threads);
  std::vector<Buffer<float>> scores(job.threads);
  // A short batch is shared out in whole vectors of rows, if the trees are many enough to repay the threads.
  constexpr std::size_t kVectorRows = 64;
  const std::size_t rows = job.features.rows;
  const std::size_t sharers = rows * ensemble_.trees.size() < 8 * kLeastParallelWork ? 1 : job.threads;
  const std::size_t block = std::min(kRows, ceil_divide(rows, sharers * kVectorRows) * kVectorRows);
  parallel_blocks(rows, block, job.threads, [&](std::size_t begin, std::size_t end, int worker) {
    codes[worker].ensure(trees.scratch_bytes());
    scores[worker].ensure(outputs * kRows);
    float* sums = scores[worker].data();
    for (std::size_t k = 0; k < outputs; ++k) {
      if (job.base_margins.empty()) {
        std::fill_n(sums + k * kRows, kRows, ensemble_.base_scores[k]);
      } else {
        copy_rows({&job.base_margins[begin * outputs + k], end - begin, 1, outputs}, sums + k * kRows);
      }
    }
    trees.add_to_scores(job.features.slice(begin, end - begin), walked_, codes[worker].data(), sums);
    link_block(job.link(ensemble_), sums, outputs, ensemble_.trees.size(), end - begin,
               &job.predictions[begin * width(job.margins)]);
  });
}

void Predictor::walk_by_tree(const PredictionJob& job) const {
  const std::size_t stride = width(job.margins);
  for_each_block(job.features, stride, ensemble_.trees.front().nodes.size(), job.threads,
                 [&](const FloatRows& rows, std::size_t begin) {
                   for (std::size_t row = 0; row < rows.rows(); ++row) start_row(job, begin + row);
                   for (std::size_t tree = 0; tree < ensemble_.trees.size(); ++tree) {
                     walked_.add_one(tree, rows, {}, &job.predictions[begin * stride], stride);
                   }
                   for (std::size_t row = 0; row < rows.rows(); ++row) finish_row(job, begin + row);
                 });
}

void Predictor::walk_by_row(const PredictionJob& job) const {
  constexpr std::size_t kBlockRows = 256;
  std::vector<RowReader> readers(job.threads, RowReader(job.features));
  parallel_blocks(job.features.rows, kBlockRows, job.threads,
                  [&](std::size_t begin, std::size_t end, int worker) {
                    for (std::size_t row = begin; row < end; ++row) {
                      const float* values = readers[worker].read(row);
                      add_all(values, readers[worker].has_missing(), start_row(job, row));
                      finish_row(job, row);
                    }
                  });
}

std::vector<std::uint32_t> Predictor::leaves(MatrixView features, int threads) const {
  const std::size_t trees = ensemble_.trees.size();
  std::vector<std::uint32_t> found(features.rows * trees);
  for_each_block(features, trees, 0, useful_threads(features.rows, trees, threads),
                 [&](const FloatRows& rows, std::size_t begin) {
                   for (std::size_t tree = 0; tree < trees; ++tree)
                     walked_.find_leaves(tree, rows, &found[begin * trees + tree], trees);
                 });
  return found;
}

}  // namespace tussock

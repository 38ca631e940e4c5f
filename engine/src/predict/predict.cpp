#include "predict/predict.h"

#include <algorithm>

#include "parallel/parallel.h"
#include "predict/walk.h"

namespace tussock {
namespace {

/// Fewer rows than this would leave too many lanes empty, or too few walks under way.
constexpr std::size_t kLeastBatchRows = 24;
/// In rows times trees; less is over before another thread has woken.
constexpr std::size_t kLeastParallelWork = 4096;
/// A block's rows stay in the second-level cache while one tree after another passes through it.
constexpr std::size_t kWalkedBlockBytes = std::size_t{512} << 10;

}  // namespace

Predictor::Predictor(const Ensemble& ensemble)
    : ensemble_(ensemble),
      walked_(ensemble.trees, ensemble.outputs()),
      can_route_(std::ranges::all_of(ensemble.trees, RoutedTrees::can_route)) {}

std::size_t Predictor::width() const { return linked_outputs(ensemble_.link, ensemble_.outputs()); }

void Predictor::link(float* sums) const {
  apply_link(ensemble_.link, sums, static_cast<int>(ensemble_.outputs()), ensemble_.trees.size());
}

void Predictor::predict_row(std::span<const float> features, float* prediction) const {
  std::ranges::copy(ensemble_.base_scores, prediction);
  walked_.add_all(features, prediction);
  link(prediction);
}

void Predictor::predict(MatrixView features, float* predictions, int threads) const {
  if (features.rows < kLeastBatchRows) {
    FloatRows rows;
    rows.assign(features);
    for (std::size_t row = 0; row < features.rows; ++row) {
      predict_row({rows.row(row), features.columns}, predictions + row * width());
    }
    return;
  }
  if (features.rows * ensemble_.trees.size() < kLeastParallelWork) threads = 1;
  can_route_ ? route(features, predictions, threads) : walk(features, predictions, threads);
}

void Predictor::route(MatrixView features, float* predictions, int threads) const {
  constexpr std::size_t kRows = RoutedTrees::kBlockRows;
  std::call_once(routed_once_, [this] { routed_.emplace(ensemble_.trees); });
  const RoutedTrees& trees = *routed_;  // NOLINT(bugprone-unchecked-optional-access): it was just made.
  const std::size_t outputs = ensemble_.outputs();
  std::vector<Buffer<std::uint8_t>> codes(threads);
  std::vector<Buffer<float>> scores(threads);
  parallel_blocks(features.rows, kRows, threads, [&](std::size_t begin, std::size_t end, int worker) {
    codes[worker].ensure(trees.scratch_bytes());
    scores[worker].ensure(outputs * kRows);
    float* sums = scores[worker].data();
    for (std::size_t k = 0; k < outputs; ++k) std::fill_n(sums + k * kRows, kRows, ensemble_.base_scores[k]);
    trees.add_to_scores(features.slice(begin, end - begin), codes[worker].data(), sums);
    for (std::size_t row = begin, stride = width(); row < end; ++row) {
      for (std::size_t k = 0; k < outputs; ++k) predictions[row * stride + k] = sums[k * kRows + row - begin];
      link(predictions + row * stride);
    }
  });
}

void Predictor::walk(MatrixView features, float* predictions, int threads) const {
  constexpr std::size_t kLeastBlockRows = 256;
  const std::size_t stride = width();
  const std::size_t most_rows =
      std::max(kLeastBlockRows, kWalkedBlockBytes / sizeof(float) / (features.columns + stride));
  const std::size_t blocks = ceil_divide(features.rows, most_rows * threads) * threads;
  std::vector<FloatRows> packed(threads);
  parallel_blocks(features.rows, std::max(kLeastBatchRows, ceil_divide(features.rows, blocks)), threads,
                  [&](std::size_t begin, std::size_t end, int worker) {
                    packed[worker].assign(features.slice(begin, end - begin));
                    for (std::size_t row = begin; row < end; ++row)
                      std::ranges::copy(ensemble_.base_scores, predictions + row * stride);
                    for (std::size_t tree = 0; tree < ensemble_.trees.size(); ++tree) {
                      walked_.add_one(tree, packed[worker], {}, predictions + begin * stride, stride);
                    }
                    for (std::size_t row = begin; row < end; ++row) link(predictions + row * stride);
                  });
}

}  // namespace tussock

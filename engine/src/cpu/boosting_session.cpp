// A round of boosting on the CPU: gradients, a scale for each tree, the trees, then the scores.
#include "cpu/boosting_session.h"

#include <algorithm>

#include "cpu/gradients.h"
#include "cpu/grower.h"
#include "parallel/parallel.h"
#include "predict/predict.h"

namespace tussock::cpu {
namespace {

constexpr std::size_t kBlockCells =
    8192;  // Rows times outputs in one task; they stay in cache between steps.
constexpr std::size_t kValidationBlock = 1024;
constexpr std::size_t kHistogramBudget = std::size_t{512} << 20;

/// Output k of a row is at k * stride + row.
Buffer<float> initial_scores(const std::vector<float>& base_scores, std::size_t stride) {
  Buffer<float> scores(base_scores.size() * stride);
  for (std::size_t k = 0; k < base_scores.size(); ++k)
    std::fill_n(&scores[k * stride], stride, base_scores[k]);
  return scores;
}

Buffer<float> padded_copy(std::span<const float> values, std::size_t stride) {
  if (values.empty()) return {};
  Buffer<float> copy(stride);
  std::ranges::copy(values, copy.data());
  return copy;
}

class Session final : public BoostingSession {
 public:
  explicit Session(const BoostingJob& job)
      : job_(job),
        rows_(job.data.features.rows),
        stride_((ceil_divide(rows_, kGradientRun) | 1) * kGradientRun),
        data_(job.data.features, job.cuts, job.threads),
        labels_(padded_copy(job.data.labels, stride_)),
        weights_(padded_copy(job.data.weights, stride_)),
        scores_(initial_scores(job.base_scores, stride_)),
        gradients_(scores_.size()),
        hessians_(scores_.size()),
        team_(data_, job.growth, job.threads, kHistogramBudget) {
    for (int worker = 0; worker < job.threads; ++worker) {
      loners_.push_back(std::make_unique<Grower>(data_, job.growth, 1, kHistogramBudget / job.threads));
    }
    for (const Dataset& set : job.validation) {
      validation_scores_.push_back(initial_scores(job.base_scores, set.features.rows));
    }
  }

  Round grow_round(int number) override {
    std::vector<Magnitudes> magnitudes = update_gradients();
    if (std::ranges::any_of(magnitudes, [](const Magnitudes& sums) { return has_diverged(sums); })) return {};
    // Threads take whole classes while there is one for each, and share the classes that are left.
    const std::size_t outputs = job_.outputs();
    const std::size_t alone = outputs - outputs % job_.threads;
    Round round{std::vector<Tree>(outputs), {}};
    parallel_for(alone, job_.threads, [&](std::size_t k, int worker) {
      grow_trees(number, k, std::span(magnitudes).subspan(k, 1), *loners_[worker], 1, round);
    });
    if (alone < outputs)
      grow_trees(number, alone, std::span(magnitudes).subspan(alone), team_, job_.threads, round);
    for (std::size_t set = 0; set < job_.validation.size(); ++set) {
      round.metric_sums.push_back(
          validate(round.trees, job_.validation[set], validation_scores_[set].data()));
    }
    return round;
  }

 private:
  DerivativeBlock derivatives(std::size_t output, std::size_t begin, std::size_t end) const {
    return {&gradients_[output * stride_], &hessians_[output * stride_], static_cast<std::uint32_t>(begin),
            static_cast<std::uint32_t>(end)};
  }

  /// Returns each output's peaks.
  std::vector<Magnitudes> update_gradients() {
    const std::size_t outputs = job_.outputs();
    const GradientArrays arrays{
        job_.loss,      static_cast<int>(outputs), stride_,           scores_.data(),
        labels_.data(), weights_.data(),           gradients_.data(), hessians_.data()};
    std::vector<std::vector<Magnitudes>> by_worker(job_.threads, std::vector<Magnitudes>(outputs));
    const std::size_t block = ceil_divide(kBlockCells, outputs * kGradientRun) * kGradientRun;
    parallel_blocks(rows_, block, job_.threads, [&](std::size_t begin, std::size_t end, int worker) {
      compute_gradients(arrays, begin, end);
      for (std::size_t k = 0; k < outputs; ++k) add_peaks(derivatives(k, begin, end), by_worker[worker][k]);
    });
    std::vector<Magnitudes> peaks(outputs);
    for (const std::vector<Magnitudes>& seen : by_worker) {
      for (std::size_t k = 0; k < outputs; ++k) {
        peaks[k].gradient_peak = std::max(peaks[k].gradient_peak, seen[k].gradient_peak);
        peaks[k].hessian_peak = std::max(peaks[k].hessian_peak, seen[k].hessian_peak);
      }
    }
    return peaks;
  }

  Scale find_scale(std::size_t output, Magnitudes magnitudes, int threads) const {
    std::vector<Magnitudes> by_worker(threads, magnitudes);
    parallel_blocks(rows_, 4 * kBlockCells, threads, [&](std::size_t begin, std::size_t end, int worker) {
      add_coarse_sums(derivatives(output, begin, end), by_worker[worker]);
    });
    for (const Magnitudes& part : by_worker) {
      magnitudes.gradient_sum += part.gradient_sum;
      magnitudes.hessian_sum += part.hessian_sum;
    }
    return choose_scale(magnitudes, job_.growth.resolution, rows_);
  }

  /// Grows the trees of the outputs from `first`, one for each of `peaks`, and adds them to the scores.
  void grow_trees(int number, std::size_t first, std::span<const Magnitudes> peaks, Grower& grower,
                  int threads, Round& round) {
    std::vector<TreeRequest> requests;
    for (std::size_t k = first; k < first + peaks.size(); ++k) {
      requests.push_back({job_.key_of_tree(number, k), find_scale(k, peaks[k - first], threads),
                          &gradients_[k * stride_], &hessians_[k * stride_]});
    }
    grower.grow(requests);
    for (std::size_t k = first; k < first + peaks.size(); ++k) {
      round.trees[k] = assemble_tree(grower.nodes(k - first), job_.cuts, k);
      update_scores(grower.nodes(k - first), round.trees[k], threads);
    }
  }

  /// Routing every row spares the last partition, and reaches the rows that were not sampled.
  void update_scores(std::span<const GrownNode> nodes, const Tree& tree, int threads) {
    const CodedColumns& columns = data_.columns;
    if (columns.long_codes() || !LeafRouter::can_route(nodes.size())) {
      return add_by_walking({&tree, 1}, job_.data.features, scores_.data(), stride_, threads);
    }
    const LeafRouter router(nodes, [&](const GrownNode& split) {
      return LeafRouter::Test{split.feature, split.left_codes(job_.cuts[split.feature].has_missing)};
    });
    parallel_blocks(rows_, 2 * kBlockCells, threads, [&](std::size_t begin, std::size_t end, int) {
      router.add_to_scores(columns.column<std::uint8_t>(0) + begin, columns.stride(), end - begin,
                           &scores_[tree.output * stride_ + begin]);
    });
  }

  void add_by_walking(std::span<const Tree> trees, MatrixView features, float* scores, std::size_t stride,
                      int threads) const {
    const WalkedTrees walked(trees, job_.outputs());
    std::vector<FloatRows> packed(threads);
    parallel_blocks(features.rows, kValidationBlock, threads,
                    [&](std::size_t begin, std::size_t end, int worker) {
                      packed[worker].assign(features.slice(begin, end - begin));
                      for (std::size_t tree = 0; tree < trees.size(); ++tree)
                        walked.add_one(tree, packed[worker], {}, scores + begin, 1, stride);
                    });
  }

  ExactSum validate(const std::vector<Tree>& trees, const Dataset& set, float* scores) const {
    const std::size_t rows = set.features.rows;
    add_by_walking(trees, set.features, scores, rows, job_.threads);
    std::vector<ExactSum> sums(job_.threads);
    parallel_blocks(
        rows, kValidationBlock, job_.threads, [&](std::size_t begin, std::size_t end, int worker) {
          for (std::size_t row = begin; row < end; ++row) {
            const double term = metric_term(job_.metric, scores + row, rows, trees.size(), set.labels[row]);
            sums[worker].add(set.weights.empty() ? term : term * set.weights[row]);
          }
        });
    for (int worker = 1; worker < job_.threads; ++worker) sums.front().add(sums[worker]);
    return sums.front();
  }

  const BoostingJob& job_;
  std::size_t rows_;
  std::size_t stride_;  ///< An odd number of runs, which keeps a row's outputs in different cache sets.
  BinnedData data_;
  Buffer<float> labels_;
  Buffer<float> weights_;
  Buffer<float> scores_;
  Buffer<float> gradients_;
  Buffer<float> hessians_;
  std::vector<Buffer<float>> validation_scores_;
  Grower team_;
  std::vector<std::unique_ptr<Grower>> loners_;
};

}  // namespace

std::unique_ptr<BoostingSession> start_boosting(const BoostingJob& job) {
  return std::make_unique<Session>(job);
}

}  // namespace tussock::cpu

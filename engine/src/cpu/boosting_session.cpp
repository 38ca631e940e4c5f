// A round of boosting on the CPU: gradients, a scale for each tree, the trees, then the scores.
#include "cpu/boosting_session.h"

#include <algorithm>

#include "cpu/gradients.h"
#include "cpu/grower.h"
#include "train/coded_scores.h"
#include "train/sum_over_rows.h"

namespace tussock::cpu {
namespace {

constexpr std::size_t kBlockCells =
    8192;  // Rows times outputs in one task; they stay in cache between steps.
constexpr std::size_t kHistogramBudget = std::size_t{512} << 20;

class Session final : public BoostingSession {
 public:
  explicit Session(const BoostingJob& job)
      : job_(job),
        threads_(job.threads),
        rows_(job.data.features.rows),
        stride_((ceil_divide(rows_, kGradientRun) | 1) * kGradientRun),
        data_(job.bins.get<BinnedData>(job.data.features, job.cuts, threads_, job.processes, job.on_binned)),
        labels_(by_output(label_matrix(job.data), stride_)),
        weights_(by_output({job.data.weights.data(), job.data.weights.size(), 1}, stride_)),
        scores_(initial_scores(job.data, job.loss.base_scores, stride_)),
        gradients_(scores_.size()),
        hessians_(scores_.size()),
        residual_scales_(job.outputs()),
        arrays_{job.loss.loss,
                job.loss.shape,
                static_cast<int>(job.outputs()),
                stride_,
                job.data.targets() > 1 ? stride_ : 0,
                scores_.data(),
                labels_.data(),
                weights_.data(),
                job.loss.quantiles.data(),
                residual_scales_.data(),
                gradients_.data(),
                hessians_.data()},
        team_(*data_, job, threads_, kHistogramBudget) {}

  Round grow_round(int number) override {
    std::vector<Magnitudes> magnitudes = update_gradients();
    if (std::ranges::any_of(magnitudes, [](const Magnitudes& sums) { return has_diverged(sums); })) return {};
    // Threads take whole classes while there is one for each, and share the classes that are left.
    // Processes grow all classes together, so that one sum serves a level of them all.
    const std::size_t outputs = job_.outputs();
    const std::size_t alone = job_.processes.are_several() ? 0 : outputs - outputs % threads_;
    Round round{std::vector<Tree>(outputs)};
    parallel_for(alone, threads_, [&](std::size_t k, int worker) {
      grow_trees(number, k, std::span(magnitudes).subspan(k, 1), team_.loner(worker), 1, round);
    });
    if (alone < outputs)
      grow_trees(number, alone, std::span(magnitudes).subspan(alone), team_, threads_, round);
    return round;
  }

 private:
  DerivativeBlock derivatives(std::size_t output, std::size_t begin, std::size_t end) const {
    return {&gradients_[output * stride_], &hessians_[output * stride_], static_cast<std::uint32_t>(begin),
            static_cast<std::uint32_t>(end)};
  }

  float measure_residuals(std::size_t output) const {
    const ExactSum sum = sum_over_rows(rows_, threads_, [arrays = arrays_, output](std::size_t row) {
      return root_residual(arrays, static_cast<int>(output), row);
    });
    return residual_scale(job_.processes.sum(sum).value(), job_.total_weight);
  }

  /// Returns each output's peaks.
  std::vector<Magnitudes> update_gradients() {
    const std::size_t outputs = job_.outputs();
    if (job_.loss.supplied)
      job_.loss.supplied({scores_.data(), gradients_.data(), hessians_.data(), stride_});
    for (std::size_t k = 0; follows_residuals(job_.loss.loss) && k < outputs; ++k)
      residual_scales_[k] = measure_residuals(k);
    std::vector<std::vector<Magnitudes>> by_worker(threads_, std::vector<Magnitudes>(outputs));
    const std::size_t block = ceil_divide(kBlockCells, outputs * kGradientRun) * kGradientRun;
    parallel_blocks(rows_, block, threads_, [&](std::size_t begin, std::size_t end, int worker) {
      compute_gradients(arrays_, begin, end);
      for (std::size_t k = 0; k < outputs; ++k) add_peaks(derivatives(k, begin, end), by_worker[worker][k]);
    });
    std::vector<Magnitudes> peaks(outputs);
    for (const std::vector<Magnitudes>& seen : by_worker) {
      for (std::size_t k = 0; k < outputs; ++k) peaks[k].cover(seen[k]);
    }
    combine_peaks(peaks, job_.processes);
    return peaks;
  }

  void add_magnitudes(std::size_t output, Magnitudes& magnitudes, int threads) const {
    std::vector<Magnitudes> by_worker(threads, magnitudes);
    parallel_blocks(rows_, 4 * kBlockCells, threads, [&](std::size_t begin, std::size_t end, int worker) {
      add_coarse_sums(derivatives(output, begin, end), by_worker[worker]);
    });
    for (const Magnitudes& part : by_worker) {
      magnitudes.gradient_sum += part.gradient_sum;
      magnitudes.hessian_sum += part.hessian_sum;
    }
  }

  /// Grows the trees of the outputs from `first`, one for each of `peaks`, and adds them to the scores.
  void grow_trees(int number, std::size_t first, std::span<Magnitudes> peaks, Grower& grower, int threads,
                  Round& round) {
    for (std::size_t at = 0; at < peaks.size(); ++at) add_magnitudes(first + at, peaks[at], threads);
    combine_coarse_sums(peaks, job_.processes);
    std::vector<TreeRequest> requests;
    for (std::size_t k = first; k < first + peaks.size(); ++k) {
      requests.push_back({job_.key_of_tree(number, k),
                          choose_scale(peaks[k - first], job_.growth.resolution, job_.share.all),
                          gradients_.data() + k * stride_, hessians_.data() + k * stride_});
    }
    grower.grow(requests);
    for (std::size_t k = first; k < first + peaks.size(); ++k) {
      const Branch& grown = grower.tree(k - first);
      round.trees[k] = assemble_tree(grown.nodes, job_.cuts, k, categories_in(grown.lists, job_.cuts));
      float* scores = scores_.data() + k * stride_;
      if (!add_by_codes(round.trees[k], data_->columns, job_.cuts, scores, threads))
        grower.add_to_scores(k - first, scores);
    }
  }

  const BoostingJob& job_;
  int threads_;
  std::size_t rows_;
  std::size_t stride_;  ///< An odd number of runs, which keeps a row's outputs in different cache sets.
  std::shared_ptr<const BinnedData> data_;
  Buffer<float> labels_;
  Buffer<float> weights_;
  Buffer<float> scores_;
  Buffer<float> gradients_;
  Buffer<float> hessians_;
  std::vector<float> residual_scales_;
  GradientArrays arrays_;
  Grower team_;
};

}  // namespace

std::unique_ptr<BoostingSession> start_boosting(const BoostingJob& job) {
  return std::make_unique<Session>(job);
}

}  // namespace tussock::cpu

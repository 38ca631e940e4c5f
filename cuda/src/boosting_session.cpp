// A round of boosting as a series of launches. If the number of steps has a modest bound, the whole round is
// recorded once and replayed, and the host waits only for the finished trees.
#include <algorithm>

#include "boosting_plan.h"
#include "jobs.h"

namespace tussock::cuda {
namespace {

constexpr std::size_t kMostRecordedSteps = 1024;
constexpr std::size_t kStepsBetweenChecks = 8;
/// Where trees could be huge but seldom are, fetching all the room for them would cost more than asking
/// first.
constexpr std::size_t kMostBlindDownload = std::size_t{16} << 20;

class Session final : public BoostingSession {
 public:
  Session(std::unique_ptr<Device> device, const BoostingJob& job)
      : device_(std::move(device)),
        limits_(device_->limits()),
        job_(job),
        plan_(job, limits_, usable_bytes(*device_)),
        memory_(allocate(*device_, [this](Arena& arena) { plan_.carve(arena); })) {
    upload_training_rows();
    for (std::size_t set = 0; set < job.validation.size(); ++set) upload_validation_rows(set);
    if (plan_.most_steps() <= kMostRecordedSteps) replay_ = device_->record([this] { launch_round(false); });
  }

  Round grow_round(int /*number*/) override {
    replay_ ? replay_() : launch_round(true);
    return read_round();
  }

 private:
  void upload_training_rows() {
    const Growth& growth = plan_.growth;
    plan_.features.fill(*device_, job_.threads);
    device_->upload(plan_.labels, job_.data.labels);
    device_->upload(plan_.weights, job_.data.weights);
    device_->upload(plan_.base_scores, job_.base_scores);
    device_->upload(plan_.device_narrow_tiles, plan_.narrow_tiles);
    device_->upload(plan_.device_wide_tiles, plan_.wide_tiles);
    device_->upload(growth.round, {&kNone, 1});  // Wraps to 0 as the first round starts.
    device_->clear(growth.raw_histograms.data, growth.raw_histograms.size * sizeof(std::int64_t));
    device_->launch(FillScores{plan_.base_scores, growth.scores}, limits_.grid_for(growth.scores.size));
  }

  void upload_validation_rows(std::size_t index) {
    const Dataset& given = job_.validation[index];
    ValidationSet& set = plan_.validation[index];
    set.features = place_on_device(*device_, given.features, plan_.validation_values[index], job_.threads);
    set.buckets = plan_.metric_buckets.nth(index, ExactSum::kBuckets);
    device_->upload(set.labels, given.labels);
    device_->upload(set.weights, given.weights);
    device_->launch(FillScores{plan_.base_scores, set.scores}, limits_.grid_for(set.scores.size));
  }

  void launch_round(bool may_wait) {
    Growth growth = plan_.growth;
    device_->launch(StartRound{growth, plan_.metric_buckets}, limits_.grid_for(growth.sizes.rows));
    for (; growth.first_output < job_.outputs(); growth.first_output += growth.batch) {
      growth.batch = std::min<std::size_t>(plan_.batch_trees, job_.outputs() - growth.first_output);
      const Grid by_tree{
          ceil_divide<std::size_t>(limits_.grid_for(std::size_t{growth.sizes.rows} * growth.batch).blocks,
                                   growth.batch) *
          growth.batch};
      device_->launch(FindPeaks{growth}, by_tree);
      device_->launch(SumMagnitudes{growth}, by_tree);
      device_->launch(QuantizeRows{growth}, by_tree);
      device_->launch(PlantRoots{growth}, limits_.grid_for(growth.batch));
      launch_steps(growth, may_wait);
      device_->launch(UpdateScores{growth}, by_tree);
    }
    for (const ValidationSet& set : plan_.validation) {
      Grid grid = limits_.grid_for(set.features.rows);
      grid.shared_bytes = Validate::kSharedBytes;
      device_->launch(Validate{growth, set, job_.metric}, grid);
    }
  }

  void launch_steps(const Growth& growth, bool may_wait) {
    const Grid block_per_tree{growth.batch};
    const Grid scan_grid{
        2 * limits_.grid_for(growth.jobs.size * growth.sizes.slices * ScanHistograms::kThreads).blocks,
        ScanHistograms::kThreads, ScanHistograms::kSharedBytes};
    const Grid partition_grid = limits_.grid_for(growth.partition_chunks.size * kUsualThreads);
    for (std::size_t step = 0; step < plan_.most_steps(); ++step) {
      if (step > 0) {
        if (may_wait && step % kStepsBetweenChecks == 0 && is_finished()) return;
        device_->launch(PartitionRows{growth}, partition_grid);
        device_->launch(PlanHistograms{growth}, block_per_tree);
      }
      device_->launch(BuildHistograms{growth, plan_.device_narrow_tiles, plan_.device_wide_tiles},
                      plan_.histogram_grid());
      device_->launch(ScanHistograms{growth}, scan_grid);
      device_->launch(DecideSplits{growth}, block_per_tree);
    }
  }

  bool is_finished() {
    Counters counters;
    device_->download({&counters, 1}, plan_.growth.counters);
    return counters.unfinished == 0;
  }

  /// Where an array of the report starts, in bytes from the first.
  std::size_t report_offset(const void* array) const {
    return static_cast<const std::byte*>(array) -
           reinterpret_cast<const std::byte*>(plan_.growth.reports.data);
  }

  template <class T>
  std::span<T> downloaded(Span<T> array) {
    return {reinterpret_cast<T*>(report_.data() + report_offset(array.data)), array.size};
  }

  Round read_round() {
    const Growth& growth = plan_.growth;
    const bool with_nodes = growth.grown.size * sizeof(GrownNode) <= kMostBlindDownload;
    report_.resize(report_offset(growth.grown.data + (with_nodes ? growth.grown.size : 0)));
    device_->copy_out(report_.data(), growth.reports.data, report_.size());
    const std::span<const TreeReport> reports = downloaded(growth.reports);
    if (std::ranges::any_of(reports, [](const TreeReport& tree) { return has_diverged(tree.magnitudes); }))
      return {};

    Round round;
    for (std::uint32_t output = 0; output < reports.size(); ++output) {
      const Span<GrownNode> nodes =
          growth.grown.nth(output, growth.sizes.most_nodes).part(0, reports[output].nodes);
      std::vector<GrownNode> fetched(with_nodes ? 0 : nodes.size);
      device_->download(fetched, nodes);
      round.trees.push_back(assemble_tree(with_nodes ? downloaded(nodes) : fetched, job_.cuts, output));
    }
    for (const ValidationSet& set : plan_.validation) {
      std::ranges::copy(downloaded(set.buckets), round.metric_sums.emplace_back().buckets);
    }
    return round;
  }

  std::unique_ptr<Device> device_;
  Limits limits_;
  const BoostingJob& job_;
  BoostingPlan plan_;
  std::shared_ptr<std::byte> memory_;
  std::function<void()> replay_;
  std::vector<std::byte> report_;
};

}  // namespace

std::unique_ptr<BoostingSession> start_boosting(std::unique_ptr<Device> device, const BoostingJob& job) {
  return std::make_unique<Session>(std::move(device), job);
}

}  // namespace tussock::cuda

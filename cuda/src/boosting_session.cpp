// A round of boosting as a series of launches. If the number of steps has a modest bound, the whole round is
// recorded once and replayed, and the host waits only for the finished trees. Between
// processes, sums interrupt the series.
#include <algorithm>

#include "boosting_plan.h"
#include "jobs.h"
#include "lockstep.h"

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
        lockstep_(*device_, job.processes),
        plan_(job, limits_, usable_bytes(*device_)),
        memory_(allocate(*device_, [this](Arena& arena) { plan_.carve(arena); })) {
    upload_training_rows();
    for (std::size_t set = 0; set < job.validation.size(); ++set) upload_validation_rows(set);
    if (plan_.most_steps() <= kMostRecordedSteps && !job.processes.are_several())
      replay_ = device_->record([this] { launch_round(false); });
  }

  Round grow_round(int /*number*/) override {
    if (job_.loss.supplied) supply_derivatives();
    replay_ ? replay_() : launch_round(true);
    return read_round();
  }

 private:
  void upload(Span<float> to, const Buffer<float>& from) { device_->upload(to, {from.data(), from.size()}); }

  void upload_training_rows() {
    Growth& growth = plan_.growth;
    plan_.features.fill(*device_, job_.threads);
    growth.codes = plan_.features.codes();
    upload(plan_.labels, by_output(label_matrix(job_.data), growth.sizes.rows));
    upload(growth.scores, initial_scores(job_.data, job_.loss.base_scores, growth.sizes.rows));
    device_->upload(plan_.weights, job_.data.weights);
    device_->upload(plan_.quantiles, job_.loss.quantiles);
    device_->upload(plan_.metric_quantiles, {job_.metric.quantiles, plan_.metric_quantiles.size});
    device_->upload(growth.feature_rules, job_.feature_rules);
    device_->upload(growth.categorical, plan_.categorical);
    device_->upload(plan_.device_narrow_tiles, plan_.narrow_tiles);
    device_->upload(plan_.device_wide_tiles, plan_.wide_tiles);
    const std::uint32_t last_round = job_.first_round - 1;
    device_->upload(growth.round, {&last_round, 1});
    for (const Span<std::int64_t> zeroed : {growth.raw_histograms, plan_.residual_buckets}) {
      if (zeroed.size > 0) device_->clear(zeroed.data, zeroed.size * sizeof(std::int64_t));
    }
  }

  void upload_validation_rows(std::size_t index) {
    const Dataset& given = job_.validation[index];
    ValidationSet& set = plan_.validation[index];
    set.features = plan_.validation_rows[index].place(*device_, 0, job_.threads);
    set.buckets = plan_.metric_buckets.nth(index, ExactSum::kBuckets);
    device_->upload(set.labels, given.labels);
    device_->upload(set.weights, given.weights);
    upload(set.scores, initial_scores(given, job_.loss.base_scores, given.features.rows));
  }

  void supply_derivatives() {
    const std::size_t size = plan_.growth.scores.size;
    if (size == 0) return;
    supplied_.resize(3 * size);
    const std::span<float> arrays = supplied_;
    device_->download(arrays.first(size), plan_.growth.scores);
    job_.loss.supplied({arrays.data(), &arrays[size], &arrays[2 * size], plan_.growth.sizes.rows});
    device_->upload(plan_.gradients, arrays.subspan(size, size));
    device_->upload(plan_.hessians, arrays.last(size));
  }

  /// For a TreeShare.
  Grid grid_by_tree(std::size_t trees) const {
    return {ceil_divide(limits_.grid_for(plan_.growth.sizes.rows * trees).blocks, trees) * trees};
  }

  void launch_round(bool may_wait) {
    Growth growth = plan_.growth;
    if (follows_residuals(job_.loss.loss)) {
      device_->launch(SumResiduals{growth.arrays, plan_.residual_buckets}, grid_by_tree(job_.outputs()));
      lockstep_.sum_words(plan_.residual_buckets);
      device_->launch(ScaleResiduals{plan_.residual_buckets, job_.total_weight, plan_.residual_scales},
                      limits_.grid_for(job_.outputs()));
    }
    device_->launch(StartRound{growth, plan_.metric_buckets}, limits_.grid_for(growth.sizes.rows));
    for (; growth.first_output < job_.outputs(); growth.first_output += growth.batch) {
      growth.batch = std::min<std::size_t>(plan_.batch_trees, job_.outputs() - growth.first_output);
      const Grid by_tree = grid_by_tree(growth.batch);
      device_->launch(FindPeaks{growth}, by_tree);
      lockstep_.combine_peaks(growth);
      device_->launch(SumMagnitudes{growth}, by_tree);
      lockstep_.combine_coarse_sums(growth);
      device_->launch(QuantizeRows{growth}, by_tree);
      lockstep_.sum_roots(growth);
      device_->launch(PlantRoots{growth}, {1});
      launch_steps(growth, may_wait);
      device_->launch(UpdateScores{growth}, by_tree);
    }
    RowMetric metric = job_.metric;
    metric.quantiles = plan_.metric_quantiles.data;
    for (const ValidationSet& set : plan_.validation)
      device_->launch(Validate{growth, set, metric}, limits_.grid_for(set.features.rows));
  }

  void launch_histograms(const Growth& growth) {
    const bool sparse = job_.data.features.is_sparse();
    sparse ? device_->launch(BuildSparseHistograms{growth},
                             limits_.grid_for(growth.histogram_chunks.size * kUsualThreads))
           : device_->launch(BuildHistograms{growth, plan_.device_narrow_tiles, plan_.device_wide_tiles},
                             plan_.histogram_grid());
    lockstep_.sum_histograms(growth);
    if (sparse)
      device_->launch(FillUsualBins{growth}, limits_.grid_for(growth.jobs.size * growth.codes.features.size));
  }

  void launch_steps(const Growth& growth, bool may_wait) {
    const Grid block_per_tree{growth.sizes.lockstep ? 1 : growth.batch};
    const Grid scan_grid{
        2 * limits_.grid_for(growth.jobs.size * growth.sizes.slices * ScanHistograms::kThreads).blocks,
        ScanHistograms::kThreads, ScanHistograms::kSharedBytes};
    const Grid category_grid{4 * limits_.grid_for(growth.result_lists.size * kWarp).blocks, kWarp,
                             ScanCategories::kSharedBytes};
    const Grid partition_grid = limits_.grid_for(growth.partition_chunks.size * kUsualThreads);
    for (std::size_t step = 0; step < plan_.most_steps(); ++step) {
      if (step > 0) {
        if (may_wait && step % kStepsBetweenChecks == 0 && is_finished()) return;
        device_->launch(PartitionRows{growth}, partition_grid);
        lockstep_.sum_partitions(growth);
        device_->launch(PlanHistograms{growth}, block_per_tree);
      }
      launch_histograms(growth);
      if (growth.categorical.size > 0) device_->launch(ScanCategories{growth}, category_grid);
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

  /// The array as it came with the report, or else as it is fetched now into `room`.
  template <class T>
  std::span<const T> read(Span<T> array, std::vector<T>& room) {
    if (report_offset(array.data + array.size) <= report_.size()) return downloaded(array);
    room.resize(array.size);
    device_->download(room, array);
    return room;
  }

  Round read_round() {
    const Growth& growth = plan_.growth;
    const std::size_t whole = report_offset(growth.lists.data + growth.lists.size);
    report_.resize(whole <= kMostBlindDownload ? whole : report_offset(growth.grown.data));
    device_->copy_out(report_.data(), growth.reports.data, report_.size());
    const std::span<const TreeReport> reports = downloaded(growth.reports);
    if (std::ranges::any_of(reports, [](const TreeReport& tree) { return has_diverged(tree.magnitudes); }))
      return {};

    Round round;
    std::vector<GrownNode> node_room;
    std::vector<CategoryList> list_room;
    for (std::uint32_t output = 0; output < reports.size(); ++output) {
      const std::size_t first = std::size_t{output} * growth.sizes.most_nodes;
      const Span<CategoryList> lists =
          growth.lists.size == 0 ? growth.lists : growth.lists.part(first, reports[output].nodes);
      round.trees.push_back(assemble_tree(read(growth.grown.part(first, reports[output].nodes), node_room),
                                          job_.cuts, output,
                                          categories_in(read(lists, list_room), job_.cuts)));
    }
    for (const ValidationSet& set : plan_.validation) {
      std::ranges::copy(downloaded(set.buckets), round.metric_sums.emplace_back().buckets);
    }
    return round;
  }

  std::unique_ptr<Device> device_;
  Limits limits_;
  const BoostingJob& job_;
  Lockstep lockstep_;
  BoostingPlan plan_;
  std::shared_ptr<std::byte> memory_;
  std::function<void()> replay_;
  std::vector<std::byte> report_;
  std::vector<float> supplied_;
};

}  // namespace

std::unique_ptr<BoostingSession> start_boosting(std::unique_ptr<Device> device, const BoostingJob& job) {
  return std::make_unique<Session>(std::move(device), job);
}

}  // namespace tussock::cuda

// Only the smaller of two siblings is built from its rows; the other is the parent less that. Sums are exact,
// so how the work is divided, and which histograms are kept, changes the time and never the result.
#include "cpu/split_finder.h"

#include <algorithm>
#include <functional>
#include <utility>

#include "cpu/few_rows.h"
#include "cpu/histogram.h"
#include "parallel/parallel.h"

namespace tussock::cpu {
namespace {

/// Work is counted in histogram updates. Below this much, waking threads costs more than they save.
constexpr std::size_t kLeastParallelWork = 20'000;
constexpr std::size_t kLeastPartWork = 30'000;
constexpr std::size_t kLargePartWork = 300'000;  // Beside this much, adding up the parts costs little.
constexpr std::size_t kTasksPerThread = 4;
constexpr std::size_t kMostTasksPerThread = 16;

std::size_t raw_words(const FeatureGroup& group, BinKind kind) { return group.raw_slots * kind.words(); }

}  // namespace

SplitFinder::SplitFinder(const BoostingJob& job, int threads, std::size_t memory_budget)
    : boosting_(job), unspent_words_(memory_budget / sizeof(std::int64_t)), workers_(threads) {}

bool SplitFinder::is_worth_storing(const OpenNode& node) const {
  // Writing a histogram and reading it back costs about what building the larger child from its rows does
  // when the node has half as many rows as a feature has bins. Between processes it always saves sending one.
  const HistogramPlan& plan = node.tree->plan;
  return node.depth + 1 < boosting_.growth.max_depth && node.may_split() &&
         (boosting_.processes.are_several() || 2 * plan.cells_per_row * node.rows > plan.slots);
}

void SplitFinder::store_if_worthwhile(OpenNode& node) {
  if (!is_worth_storing(node)) return;
  if (!spare_histograms_.empty()) {
    node.histogram = std::move(spare_histograms_.back());
    spare_histograms_.pop_back();
  }
  const std::size_t words = node.tree->plan.slots * node.tree->kind.words();
  if (node.histogram.size() >= words) return;
  unspent_words_ += node.histogram.size();
  node.histogram = words <= unspent_words_ ? Buffer<std::int64_t>(words) : Buffer<std::int64_t>();
  unspent_words_ -= node.histogram.size();
}

void SplitFinder::release(OpenNode& node) {
  if (node.histogram.size() > 0) spare_histograms_.push_back(std::exchange(node.histogram, {}));
}

void SplitFinder::add_root(OpenNode& root) {
  if (!root.may_split()) return;
  store_if_worthwhile(root);
  jobs_.push_back({&root, nullptr, nullptr});
}

void SplitFinder::add_children(OpenNode& parent, OpenNode& left, OpenNode& right) {
  const bool left_is_smaller = left.rows <= right.rows;
  OpenNode& small = left_is_smaller ? left : right;
  OpenNode& large = left_is_smaller ? right : left;
  if (parent.histogram.size() == 0 || !large.may_split()) {
    release(parent);
    add_root(small);
    add_root(large);
    return;
  }
  store_if_worthwhile(small);
  large.histogram = std::exchange(parent.histogram, {});
  jobs_.push_back({&small, &large, large.histogram.data()});
}

/// Returns the number of threads that the work is worth.
int SplitFinder::plan_tasks() {
  tasks_.clear();
  parts_.clear();
  std::size_t work = 0;
  for (std::size_t job = 0; job < jobs_.size(); ++job) {
    const OpenNode& node = *jobs_[job].built;
    for (const FeatureGroup& group : node.tree->plan.groups) tasks_.push_back({job, &group});
    work += node.own_rows() * node.tree->plan.cells_per_row + node.tree->plan.slots;
  }
  if (workers_.size() == 1 || work < kLeastParallelWork) return 1;

  const std::size_t part_work =
      std::clamp(kLargePartWork, work / (kMostTasksPerThread * workers_.size()),
                 std::max(kLeastPartWork, work / (kTasksPerThread * workers_.size())));
  for (std::size_t index = 0; index < tasks_.size(); ++index) {
    Task& task = tasks_[index];
    const OpenNode& node = *jobs_[task.job].built;
    const std::size_t parts =
        std::min(node.own_rows() * task.group->cells_per_row / part_work, node.segments.size());
    if (parts < 2) continue;
    task.first_part = parts_.size();
    task.parts = parts;
    for (std::size_t part = 0; part < parts; ++part) {
      const std::size_t begin = part * node.segments.size() / parts;
      parts_.push_back(
          {index,
           std::span(node.segments).subspan(begin, (part + 1) * node.segments.size() / parts - begin)});
    }
  }
  part_histograms_.resize(std::max(part_histograms_.size(), parts_.size()));
  return static_cast<int>(workers_.size());
}

void SplitFinder::build(const Task& task, std::span<const Segment> segments,
                        Buffer<std::int64_t>& raw) const {
  const GrowingTree& tree = *jobs_[task.job].built->tree;
  raw.ensure(raw_words(*task.group, tree.kind));
  for (const Segment& segment : segments) {
    add_to_histogram(*task.group, tree.kind, tree.row_bins.data(), {segment.rows, segment.count}, raw.data());
  }
}

ScanNode SplitFinder::scan_node(OpenNode& node, Worker& worker, std::size_t result) const {
  return {node.may_split(),
          node.sums,
          node.key,
          node.depth,
          &node.limits,
          node.tree->rules.scan(node.sums, node.limits),
          is_worth_storing(node) ? node.histogram.data() : nullptr,
          worker.best[result],
          &worker.listed[result]};
}

/// Leaves the histogram of this process's rows in the worker's `raw`.
void SplitFinder::collect(const Task& task, Worker& worker) {
  const OpenNode& node = *jobs_[task.job].built;
  build(task, task.parts == 0 ? std::span(node.segments) : std::span<Segment>(), worker.raw);
  for (std::size_t part = task.first_part; part < task.first_part + task.parts; ++part) {
    std::int64_t* words = part_histograms_[part].data();
    const std::size_t size = raw_words(*task.group, node.tree->kind);
    std::transform(words, words + size, worker.raw.data(), worker.raw.data(), std::plus());
    std::fill_n(words, size, 0);
  }
  take_bundles_apart(*task.group, node.tree->kind, worker.raw.data());
}

/// Swaps the worker's `raw` with the task's part of the exchange, which has no padding between features.
void SplitFinder::swap_with_exchange(const Task& task, Worker& worker) {
  const FeatureGroup& group = *task.group;
  const BinKind kind = jobs_[task.job].built->tree->kind;
  worker.raw.ensure(raw_words(group, kind));
  std::int64_t* packed = &exchange_[task.first_word];
  if (group.sparse != nullptr) std::swap_ranges(packed, packed + raw_words(group, kind), worker.raw.data());
  for (const PanelFeature& feature : group.features) {
    std::int64_t* raw = &worker.raw[feature.raw_slot * kind.words()];
    packed = std::swap_ranges(raw, raw + std::size_t{feature.slots} * kind.words(), packed);
  }
}

/// Builds every task's histogram, and sums them all over the processes at once.
void SplitFinder::exchange(int threads) {
  std::size_t words = 0;
  for (Task& task : tasks_) {
    std::size_t slots = task.group->sparse != nullptr ? task.group->raw_slots : 0;
    for (const PanelFeature& feature : task.group->features) slots += feature.slots;
    task.first_word = std::exchange(words, words + slots * jobs_[task.job].built->tree->kind.words());
  }
  exchange_.ensure(words);
  parallel_for(tasks_.size(), threads, [&](std::size_t task, int worker) {
    collect(tasks_[task], workers_[worker]);
    swap_with_exchange(tasks_[task], workers_[worker]);
  });
  boosting_.processes.sum_each(std::span(exchange_.data(), words));
}

void SplitFinder::scan(const Task& task, Worker& worker) {
  const Job& job = jobs_[task.job];
  const GrowingTree& tree = *job.built->tree;
  worker.raw.ensure(raw_words(*task.group, tree.kind));
  worker.scratch.ensure(scan_scratch_words(*task.group, tree.kind));
  BestSplit* best = &worker.best[2 * task.job];
  ScanTask scan{
      .group = *task.group,
      .kind = tree.kind,
      .settings = boosting_.growth,
      .feature_rules = boosting_.feature_rules,
      .tree_key = tree.key,
      .raw = worker.raw.data(),
      .parent = job.parent,
      .built = scan_node(*job.built, worker, 2 * task.job),
      .derived = job.derived != nullptr ? scan_node(*job.derived, worker, 2 * task.job + 1) : ScanNode(),
      .scratch = worker.scratch.data()};
  if (!boosting_.processes.are_several() && has_few_rows(scan, *job.built)) {
    scan_few_rows(scan, *job.built);
  } else {
    boosting_.processes.are_several() ? swap_with_exchange(task, worker) : collect(task, worker);
    scan_group(scan);
  }
  best[0] = scan.built.best;
  best[1] = scan.derived.best;
}

void SplitFinder::run() {
  const int threads = plan_tasks();
  for (Worker& worker : workers_) {
    worker.best.assign(2 * jobs_.size(), {});
    worker.listed.resize(std::max(worker.listed.size(), worker.best.size()));
  }
  parallel_for(parts_.size(), threads, [&](std::size_t part, int) {
    build(tasks_[parts_[part].task], parts_[part].segments, part_histograms_[part]);
  });
  if (boosting_.processes.are_several()) exchange(threads);
  parallel_for(tasks_.size(), threads,
               [&](std::size_t task, int worker) { scan(tasks_[task], workers_[worker]); });

  for (std::size_t at = 0; at < 2 * jobs_.size(); ++at) {
    OpenNode* node = at % 2 == 0 ? jobs_[at / 2].built : jobs_[at / 2].derived;
    if (node == nullptr) continue;
    for (const Worker& worker : workers_) {
      if (!is_better(worker.best[at].candidate, node->best.candidate)) continue;
      node->best = worker.best[at];
      const bool categorical = boosting_.cuts[node->best.candidate.feature].categorical;
      node->listed = categorical ? std::make_unique<CategoryList>(worker.listed[at]) : nullptr;
    }
    if (!is_worth_storing(*node)) release(*node);
  }
  jobs_.clear();
}

}  // namespace tussock::cpu

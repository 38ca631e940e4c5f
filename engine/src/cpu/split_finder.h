#pragma once

#include "cpu/growing_tree.h"
#include "train/backend.h"

namespace tussock::cpu {

/// Finds the best split of a batch of nodes, from any number of trees, on a team of threads.
class SplitFinder {
 public:
  /// Stored histograms take at most `memory_budget` bytes; past that, nodes are built from their rows.
  SplitFinder(const BoostingJob& job, int threads, std::size_t memory_budget);

  /// Queue nodes. They must stay where they are until run() returns.
  void add_root(OpenNode& root);
  void add_children(OpenNode& parent, OpenNode& left, OpenNode& right);

  /// Sets OpenNode::best for every queued node that may split.
  void run();

  /// Takes back the node's histogram, if it has one.
  void release(OpenNode& node);

 private:
  /// One histogram to build from rows, and perhaps a sibling's to derive from it.
  struct Job {
    OpenNode* built;
    OpenNode* derived;
    const std::int64_t* parent;
  };

  /// A group of a job's features. A large one is first built in `parts`, each from some of the shards.
  struct Task {
    std::size_t job;
    const FeatureGroup* group;
    std::size_t first_part = 0;
    std::size_t parts = 0;
    std::size_t first_word = 0;  ///< In the exchange.
  };

  struct Part {
    std::size_t task;
    std::span<const Segment> segments;
  };

  struct alignas(64) Worker {
    Buffer<std::int64_t> raw;
    Buffer<std::int64_t> scratch;
    std::vector<BestSplit> best;  ///< Two for each job.
    std::vector<CategoryList> listed;
  };

  bool is_worth_storing(const OpenNode& node) const;
  void store_if_worthwhile(OpenNode& node);
  int plan_tasks();
  void build(const Task& task, std::span<const Segment> segments, Buffer<std::int64_t>& raw) const;
  void collect(const Task& task, Worker& worker);
  void swap_with_exchange(const Task& task, Worker& worker);
  void exchange(int threads);
  void scan(const Task& task, Worker& worker);
  ScanNode scan_node(OpenNode& node, Worker& worker, std::size_t result) const;

  const BoostingJob& boosting_;
  std::size_t unspent_words_;
  std::vector<Buffer<std::int64_t>> spare_histograms_;
  std::vector<Worker> workers_;
  std::vector<Job> jobs_;
  std::vector<Task> tasks_;
  std::vector<Part> parts_;
  std::vector<Buffer<std::int64_t>> part_histograms_;
  Buffer<std::int64_t> exchange_;  ///< All zero between runs, as raw histograms are.
};

}  // namespace tussock::cpu

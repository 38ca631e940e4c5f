#pragma once

#include "cpu/partition.h"
#include "cpu/split_finder.h"

namespace tussock::cpu {

/// What every tree of a training run reads.
struct BinnedData {
  BinnedData(MatrixView features, const Cuts& feature_cuts, int threads, const Processes& holders = {},
             const std::function<void()>& on_binned = {});

  Cuts cuts;
  CodedColumns columns;
  Panels panels;
  Buffer<std::uint32_t> all_rows;  ///< 0, 1, 2, ...
};

struct TreeRequest {
  std::uint64_t key;
  Scale scale;
  const float* gradients;
  const float* hessians;
};

/// Grows boosted trees on a team of threads, which may be a team of one.
class Grower {
 public:
  Grower(const BinnedData& data, const BoostingJob& job, int threads, std::size_t memory_budget);

  /// Grows the trees together, so that a level of all of them is one batch of work.
  void grow(std::span<const TreeRequest> requests);

  /// A tree from the last call of grow().
  const GrowingTree& tree(std::size_t index) const { return trees_[index]; }

  /// Adds that tree to every row's score, once, by carrying on with the partitions that grew it.
  void add_to_scores(std::size_t index, float* scores);

 private:
  struct Family {
    OpenNode parent;
    OpenNode left;
    OpenNode right;
  };

  std::vector<OpenNode> plant(std::span<const TreeRequest> requests);
  bool splits_after(const OpenNode& a, const OpenNode& b) const;
  void close(OpenNode& node);
  void offer(OpenNode& node);
  std::size_t most_families() const;
  void split_next_nodes();
  void split(OpenNode parent);
  std::pair<Segment, Segment> partition(GrowingTree& tree, const GrownNode& node, Segment segment,
                                        int worker);
  void partition_families();
  void count_children();

  const BinnedData& data_;
  const BoostingJob& job_;
  const GrowthSettings& settings_;
  std::span<const FeatureRule> feature_rules_;
  int threads_;
  std::uint32_t shard_rows_;
  std::uint32_t shards_;
  SplitFinder finder_;
  std::vector<GrowingTree> trees_;
  /// Nodes with a split worth making: a heap under max_leaves, and otherwise a stack.
  std::vector<OpenNode> frontier_;
  std::vector<Family> families_;
  std::vector<std::size_t> left_rows_;
  std::vector<Partitioner> partitioners_;
};

}  // namespace tussock::cpu

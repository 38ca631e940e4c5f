#pragma once

#include "cpu/binned_data.h"
#include "cpu/partition.h"
#include "cpu/split_finder.h"

namespace tussock::cpu {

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

  /// That thread as a team of one.
  Grower& loner(int worker) { return loners_.empty() ? *this : *loners_[worker]; }

  /// Grows the trees together, so that a level of all of them is one batch of work.
  void grow(std::span<const TreeRequest> requests);

  /// A tree from the last call of grow().
  const Branch& tree(std::size_t index) const { return trees_[index].whole; }

  /// Adds that tree to every row's score, once, by carrying on with the partitions that grew it.
  void add_to_scores(std::size_t index, float* scores);

 private:
  struct Family {
    OpenNode parent;
    OpenNode left;
    OpenNode right;
  };

  std::vector<OpenNode> plant(std::span<const TreeRequest> requests);
  void grow_frontier();
  void hand_out_branches();
  void grow_branch(OpenNode top, std::uint32_t* room, Branch& branch);
  bool splits_after(const OpenNode& a, const OpenNode& b) const;
  void close(OpenNode& node);
  void offer(OpenNode& node);
  std::size_t most_families() const;
  void split_next_nodes();
  void split(OpenNode parent);
  std::pair<Segment, Segment> partition(const Branch& branch, std::uint32_t id, Segment segment, int worker);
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

  /// A small node with many levels to go is left to a loner. That keeps its rows in one core's cache, and the
  /// threads need not meet at each level.
  std::vector<std::unique_ptr<Grower>> loners_;
  std::size_t most_handed_rows_ = 0;
  std::vector<OpenNode> handed_;
  std::vector<Branch> branches_;
  Buffer<std::uint32_t> handed_rows_;
};

}  // namespace tussock::cpu

// The state that the grower and the split finder share.
#pragma once

#include "core/growth.h"
#include "cpu/branch.h"
#include "cpu/scan.h"

namespace tussock::cpu {

struct GrowingTree {
  std::uint64_t key = 0;
  BinKind kind;
  TreeRules rules;
  HistogramPlan plan;
  Buffer<std::int64_t> row_bins;
  /// The rows are divided into shards, which are partitioned separately, each in its own part of this array.
  /// Threads then never have to merge their lists.
  Buffer<std::uint32_t> rows;
  Branch whole;
};

/// A node that may yet split.
struct OpenNode {
  GrowingTree* tree = nullptr;
  Branch* branch = nullptr;
  std::uint32_t id = 0;  ///< In the branch.
  std::uint32_t depth = 0;
  std::uint64_t key = 0;
  Sums sums;
  NodeLimits limits;
  std::uint32_t rows = 0;  ///< In all processes.
  std::vector<Segment> segments = {};
  Buffer<std::int64_t> histogram = {};  ///< Running sums, if they were worth keeping.
  BestSplit best = {};
  std::unique_ptr<CategoryList> listed = {};  ///< If the best split is categorical.
  double gain = 0;

  std::uint32_t own_rows() const {
    std::uint32_t count = 0;
    for (const Segment& segment : segments) count += segment.count;
    return count;
  }
  bool may_split() const { return tree->rules.may_split(sums, depth) && rows > 1; }
};

}  // namespace tussock::cpu

#pragma once

#include "core/newton.h"
#include "cpu/panels.h"

namespace tussock::cpu {

/// One of the two siblings in a scan.
struct ScanNode {
  Sums total;
  std::uint64_t key = 0;
  std::uint32_t seen = 0;  ///< Bit i is set if feature i of the group is to be scored.
  /// Where its running sums are stored, for its children to subtract from. Null if they are not needed.
  std::int64_t* stored = nullptr;
  BestSplit best;  ///< The best so far; updated.
};

struct ScanTask {
  const FeatureGroup& group;
  BinKind kind;
  const ScanRules& rules;
  bool random_thresholds;
  std::int64_t* raw;  ///< The built node's raw histogram. It is left zeroed.
  /// The parent's running sums, if the built node's sibling is to be derived from them.
  const std::int64_t* parent;
  ScanNode built;
  ScanNode derived;
  std::int64_t* scratch;  ///< Of scan_scratch_words().
};

inline std::size_t scan_scratch_words(const FeatureGroup& group, BinKind kind) {
  return group.raw_stride * (2 * kind.words() + 1);
}

/// Turns a raw histogram into running sums, subtracts those from the parent's, and scores both siblings.
void scan_group(ScanTask& task);

}  // namespace tussock::cpu

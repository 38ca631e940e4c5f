// The search in a node with fewer rows than a feature has bins, where a histogram would be mostly empty.
#pragma once

#include "cpu/growing_tree.h"

namespace tussock::cpu {

/// Whether scan_few_rows() can take the place of building and scanning the task's histogram, and is quicker.
bool has_few_rows(const ScanTask& task, const OpenNode& node);

/// Finds the same split as scan_group() would. `task.raw` is all zero.
void scan_few_rows(ScanTask& task, const OpenNode& node);

}  // namespace tussock::cpu

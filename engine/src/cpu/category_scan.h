#pragma once

#include "cpu/scan.h"

namespace tussock::cpu {

/// Offers a categorical feature's splits to the node. `running` is its running sums, by slot.
void score_categories(const std::int64_t* running, const PanelFeature& feature, const ScanTask& task,
                      ScanNode& node);

}  // namespace tussock::cpu

#pragma once

#include "train/cart_builder.h"

namespace tussock::cpu {

std::vector<Tree> grow_forest(const ForestJob& job, const TreeCounter& count);

}  // namespace tussock::cpu

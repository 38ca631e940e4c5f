#pragma once

#include "train/backend.h"

namespace tussock::cpu {

std::unique_ptr<BoostingSession> start_boosting(const BoostingJob& job);

}  // namespace tussock::cpu

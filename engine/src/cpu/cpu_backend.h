#pragma once

#include "train/backend.h"

namespace tussock {

/// `backend` if there is one, and otherwise the CPU.
const Backend& backend_or_cpu(const Backend* backend);

}  // namespace tussock

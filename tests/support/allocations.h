#pragma once

#include <cstddef>

namespace tussock::testing {

/// Calls of operator new on this thread so far. A test that uses it lists support/allocations.cpp as a
/// source.
std::size_t allocation_count();

}  // namespace tussock::testing

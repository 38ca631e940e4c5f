// What the fuzz targets share. Refusing input with an Error is right; any other way out is a finding.
#pragma once

#include <cstdint>
#include <cstdio>
#include <cstdlib>
#include <string_view>

#include "tussock/error.h"

namespace tussock::fuzzing {

/// Each target defines it.
void try_input(std::string_view bytes);

/// Whether `action` ran to its end.
template <class Action>
bool accepted(const Action& action) {
  try {
    action();
    return true;
  } catch (const Error&) {
    return false;
  }
}

inline void require(bool holds, const char* promise) {
  if (holds) return;
  std::fprintf(stderr, "broken promise: %s\n", promise);
  std::abort();
}

}  // namespace tussock::fuzzing

// NOLINTNEXTLINE(misc-definitions-in-headers, readability-identifier-naming): libFuzzer's entry point.
extern "C" int LLVMFuzzerTestOneInput(const std::uint8_t* data, std::size_t size) {
  tussock::fuzzing::try_input({reinterpret_cast<const char*>(data), size});
  return 0;
}

#pragma once

#include <string>

#include "tussock/error.h"

namespace tussock::testing {

/// The message of the Error that `action` throws.
template <class Action>
std::string error_of(Action&& action) {
  try {
    action();
  } catch (const Error& error) {
    return error.what();
  }
  return "(nothing was thrown)";
}

}  // namespace tussock::testing

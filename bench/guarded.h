#pragma once

#include <exception>
#include <string>

namespace tussock::bench {

/// Runs `action`, and returns its error message, or null.
template <class Action>
const char* guarded(const Action& action) {
  thread_local std::string message;
  try {
    action();
    return nullptr;
  } catch (const std::exception& error) {
    message = error.what();
    return message.c_str();
  }
}

}  // namespace tussock::bench

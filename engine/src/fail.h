// Shorthand for throwing an Error with a formatted message.
#pragma once

#include <fmt/core.h>

#include <utility>

#include "tussock/error.h"

namespace tussock {

template <class... Arguments>
[[noreturn]] void fail_data(fmt::format_string<Arguments...> format, Arguments&&... arguments) {
  throw Error(Error::Kind::data, fmt::format(format, std::forward<Arguments>(arguments)...));
}

template <class... Arguments>
[[noreturn]] void fail_usage(fmt::format_string<Arguments...> format, Arguments&&... arguments) {
  throw Error(Error::Kind::usage, fmt::format(format, std::forward<Arguments>(arguments)...));
}

template <class... Arguments>
[[noreturn]] void fail_device(fmt::format_string<Arguments...> format, Arguments&&... arguments) {
  throw Error(Error::Kind::device, fmt::format(format, std::forward<Arguments>(arguments)...));
}

}  // namespace tussock

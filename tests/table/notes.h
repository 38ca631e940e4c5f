#pragma once

#include <string>

#include "tussock/error.h"

namespace tussock::testing {

/// A sink that appends each note, as a line, to `text`.
inline NoteSink notes_into(std::string& text) {
  return [&text](const std::string& note) { text += note + "\n"; };
}

}  // namespace tussock::testing

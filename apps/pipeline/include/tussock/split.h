// Decides which rows are held out together.
#pragma once

#include <string>
#include <string_view>

#include "tussock/units.h"

namespace tussock {

struct Split {
  /// `automatic` is by recording where the data has recordings, and otherwise random.
  enum class Kind { automatic, recording, block, group, random };

  Kind kind = Kind::automatic;
  double block = 0;         ///< Seconds.
  std::string column = {};  ///< Whose values are the groups.
};

/// Reads recording, block:SECONDS, group:COLUMN or random. Throws a usage Error for anything else.
Split parse_split(std::string_view text);

/// The text that parse_split() reads.
std::string split_name(const Split& split);

}  // namespace tussock

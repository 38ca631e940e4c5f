// Decides which rows are held out together.
#pragma once

#include <cstdint>
#include <span>
#include <string>
#include <string_view>
#include <vector>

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

/// Deals rows into parts of about the given `shares`, and returns each row's part. Rows of one unit stay
/// together, and every class is spread as evenly as that allows. `units` are numbered from 0; `classes`
/// holds each row's position among `class_count`, and is not read if that is 0.
std::vector<std::uint32_t> deal_units(std::span<const std::uint32_t> units, std::span<const float> classes,
                                      std::size_t class_count, std::span<const double> shares,
                                      std::uint64_t key);

}  // namespace tussock

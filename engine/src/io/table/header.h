#pragma once

#include <optional>
#include <vector>

#include "io/table/separator.h"

namespace tussock::table {

/// The top of a table. Pointers lead into the sample.
struct Heading {
  const SampleRow* top = nullptr;    ///< The header, or else the first row of data.
  const SampleRow* units = nullptr;  ///< A row of units just below the header, if there is one.
  std::vector<Cell> names = {};      ///< Empty without a header.
  std::size_t width = 0;
  bool doubtful = false;        ///< Whether `top` could as well be the other thing.
  bool could_be_title = false;  ///< `top` is taken as data, but starts with text and is mostly empty.
};

/// `wanted` says whether there is a header, if the user has.
Heading find_heading(const Sample& sample, std::optional<bool> wanted);

}  // namespace tussock::table

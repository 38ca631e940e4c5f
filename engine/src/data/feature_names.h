// The names that features get when their source has none.
#pragma once

#include <fmt/core.h>

#include <string>

#include "tussock/schema.h"

namespace tussock {

/// As in XGBoost.
inline std::string default_feature_name(std::size_t column) { return fmt::format("f{}", column); }

inline bool has_default_names(const Schema& schema) {
  for (std::size_t column = 0; column < schema.features.size(); ++column) {
    if (schema.features[column].name != default_feature_name(column)) return false;
  }
  return true;
}

}  // namespace tussock

#pragma once

#include <string>
#include <vector>

namespace tussock {

/// Params::quantile_alpha as numbers. Throws a usage Error unless there are some, each from 0 to 1.
std::vector<float> parse_quantiles(const std::string& list);

}  // namespace tussock

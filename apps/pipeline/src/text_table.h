#pragma once

#include <string>
#include <vector>

namespace tussock {

using TextRows = std::vector<std::vector<std::string>>;

/// The first column is aligned left and the others right, `gap` spaces apart.
std::string lay_out(const TextRows& rows, std::size_t gap);

}  // namespace tussock

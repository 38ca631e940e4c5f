#include "text_table.h"

#include <algorithm>

#include "page/markup.h"

namespace tussock {

using page::count_characters;

std::string lay_out(const TextRows& rows, std::size_t gap) {
  std::vector<std::size_t> widths(rows.front().size());
  for (const auto& row : rows) {
    for (std::size_t at = 0; at < row.size(); ++at)
      widths[at] = std::max(widths[at], count_characters(row[at]));
  }
  std::string text;
  for (const auto& row : rows) {
    text += "  " + row[0] + std::string(widths[0] - count_characters(row[0]), ' ');
    for (std::size_t at = 1; at < row.size(); ++at) {
      text += std::string(gap + widths[at] - count_characters(row[at]), ' ') + row[at];
    }
    text += '\n';
  }
  return text;
}

}  // namespace tussock

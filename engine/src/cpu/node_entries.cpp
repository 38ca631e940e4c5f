#include "cpu/node_entries.h"

namespace tussock::cpu {

void NodeEntries::start(std::span<const std::uint32_t> rows, std::size_t draws) {
  rows_ = rows;
  place_of_row_.resize(features_.rows);
  last_node_with_feature_.resize(features_.columns);
  for (std::uint32_t place = 0; place < rows.size(); ++place) place_of_row_[rows[place]] = place;
  ++node_;
  knows_features_ = rows.size() * features_.columns < draws * features_.rows;
  for (std::size_t place = 0; knows_features_ && place < rows.size(); ++place) {
    for (const std::int32_t feature : features_.sparse.columns_of(rows[place]))
      last_node_with_feature_[feature] = node_;
  }
}

std::span<const SparseEntry> NodeEntries::of(std::uint32_t feature) {
  if (knows_features_ && last_node_with_feature_[feature] != node_) return {};
  const SparseColumn& column = *columns_.sparse(feature);
  found_.resize(std::max(found_.size(), column.rows.size()));
  std::size_t count = 0;
  for (std::size_t at = 0; at < column.rows.size(); ++at) {
    // Places are never cleared, so one counts only if it leads back to its row.
    const std::uint32_t place = std::min<std::size_t>(place_of_row_[column.rows[at]], rows_.size() - 1);
    found_[count] = {place, column.codes[at]};
    count += rows_[place] == column.rows[at] ? 1 : 0;
  }
  return std::span(found_).first(count);
}

}  // namespace tussock::cpu

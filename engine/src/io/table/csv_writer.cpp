#include "tussock/csv_writer.h"

#include <fmt/format.h>

#include <cmath>

#include "io/table/cells.h"
#include "io/table/scanner.h"

namespace tussock {
namespace {

constexpr std::size_t kFlushBytes = 1 << 16;

/// Every separator that a reader might guess counts, and so does a start that looks like a comment.
bool needs_quotes(std::string_view cell) {
  return cell.find_first_of(",;|\t\"\r\n ") != std::string_view::npos || table::comment_marker(cell) > 0;
}

}  // namespace

void CsvWriter::text(std::string_view cell) {
  const bool formula = table::resembles_formula(cell) && table::kind_of(cell) != table::CellKind::number;
  const std::string_view quote = needs_quotes(cell) ? "\"" : "";
  append(quote);
  if (formula) buffer_ += '\'';
  for (const char letter : cell) buffer_.append(letter == '"' ? 2 : 1, letter);
  buffer_ += quote;
}

void CsvWriter::number(float value) {
  append("");
  if (std::isnan(value)) return;
  // Readers go through double. For the odd float whose shortest digits would then round to its neighbour,
  // the double's digits are written instead.
  const std::size_t start = buffer_.size();
  fmt::format_to(std::back_inserter(buffer_), "{}", value);
  double read_back = 0;
  std::from_chars(buffer_.data() + start, buffer_.data() + buffer_.size(), read_back);
  if (static_cast<float>(read_back) != value)
    buffer_.replace(start, std::string::npos, fmt::to_string(double{value}));
}

void CsvWriter::number(double value) { append(std::isnan(value) ? "" : fmt::to_string(value)); }

void CsvWriter::value(const Feature& feature, float entry) {
  if (feature.categories.empty() || std::isnan(entry)) {
    number(entry);
  } else {
    text(feature.categories.at(static_cast<std::size_t>(entry)));
  }
}

void CsvWriter::end_row() {
  // Readers skip a row of nothing but separators.
  if (row_begun_ && buffer_.find_first_not_of(',', row_start_) == std::string::npos) buffer_ += "NA";
  buffer_ += '\n';
  row_begun_ = false;
  row_start_ = buffer_.size();
  if (buffer_.size() >= kFlushBytes) flush();
}

void CsvWriter::flush() {
  sink_(std::string_view(buffer_).substr(0, row_start_));
  buffer_.erase(0, std::exchange(row_start_, 0));
}

void CsvWriter::append(std::string_view cell) {
  if (std::exchange(row_begun_, true)) buffer_ += ',';
  buffer_ += cell;
}

}  // namespace tussock

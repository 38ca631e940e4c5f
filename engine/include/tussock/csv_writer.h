#pragma once

#include <functional>
#include <string>
#include <string_view>
#include <utility>

#include "tussock/file.h"
#include "tussock/schema.h"

namespace tussock {

/// Writes comma-separated rows that TableFile reads back to the same values. Call flush() at the end.
class CsvWriter {
 public:
  using Sink = std::function<void(std::string_view)>;

  /// `sink` receives whole rows, many at a time.
  explicit CsvWriter(Sink sink) : sink_(std::move(sink)) {}
  /// `file` must outlive the writer; committing it is up to the caller.
  explicit CsvWriter(FileWriter& file) : sink_([&file](std::string_view bytes) { file.write(bytes); }) {}

  /// Quoted if need be. Text that a spreadsheet would run as a formula gets an apostrophe in front, which
  /// TableFile takes off again; a number such as -1 does not.
  void text(std::string_view cell);
  /// The shortest digits that read back as the same value. NaN is an empty cell.
  void number(float value);
  void number(double value);
  /// A matrix entry: its category's name if the feature has categories, otherwise the number.
  void value(const Feature& feature, float entry);
  void end_row();
  void flush();

 private:
  void append(std::string_view cell);

  Sink sink_;
  std::string buffer_;
  std::size_t row_start_ = 0;
  bool row_begun_ = false;
};

}  // namespace tussock

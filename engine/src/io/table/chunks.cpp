// Each thread assumes that its chunk starts at a line break outside quotes. That is checked afterwards, in
// order, and the rare chunk that started inside a quoted cell is counted again from the right place.
#include "io/table/chunks.h"

#include "core/portable.h"
#include "fail.h"
#include "io/table/size_limits.h"
#include "parallel/parallel.h"

namespace tussock::table {
namespace {

struct Count {
  std::string_view text;
  std::size_t rows = 0;
  std::size_t lines = 0;
  bool at_long_row = false;
};

/// Counts rows from `begin` until one ends at or after `limit`.
Count count_rows(const Layout& layout, const char* begin, const char* limit) {
  Scanner scanner({begin, layout.body.end()}, layout.dialect, 0);
  std::size_t rows = 0;
  while (scanner.position() < limit && scanner.find_row(layout.columns.size())) {
    const Scanner start = scanner;
    scanner.skip_row();
    if (std::string_view(start.position(), scanner.position()).size() > kMostRowBytes) {
      return {{begin, start.position()}, rows, start.line(), true};
    }
    ++rows;
  }
  return {{begin, scanner.position()}, rows, scanner.line()};
}

/// The start of the first line within `block`, a part of the body, or else the end of the block.
const char* first_line_start(const Layout& layout, std::string_view block) {
  if (block.data() == layout.body.data()) return block.data();
  return std::find(block.data() - 1, block.end() - 1, layout.dialect.newline) + 1;
}

}  // namespace

void check_row(const Source& source, const Layout& layout, Scanner start) {
  const std::size_t line = start.line();
  const std::size_t width = layout.columns.size();
  const std::vector<Cell> cells = start.next_row();
  if (start.saw_stray_quote()) {
    fail_data(
        "{}:{}: a cell starts with a quote but does not end with one; inside quotes, write a quote twice",
        source.name(), line);
  }
  const std::size_t found = cells.size() < width ? cells.size() : std::max(width, filled_width(cells));
  if (found == width) return;
  const std::string advice =
      !layout.has_header && line == layout.body_line
          ? fmt::format("pass --skip-lines {} if it is a title, or --separator if it is split wrongly", line)
      : found > width ? "put quotes around a cell that holds the separator"
                      : "write a missing value as an empty cell or NA";
  fail_data("{}:{}: the row has {} {}, but the table has {} {}; {}", source.name(), line, found,
            found == 1 ? "cell" : "cells", width, width == 1 ? "column" : "columns", advice);
}

std::vector<Chunk> find_chunks(const Source& source, const Layout& layout, int threads) {
  const std::size_t size = layout.body.size();
  const auto block_at = [&](std::size_t index) {
    return layout.body.substr(index * kChunkBytes, kChunkBytes);
  };
  std::vector<Count> counts(ceil_divide(size, kChunkBytes));
  parallel_for(counts.size(), threads, [&](std::size_t index, int) {
    const std::string_view block = block_at(index);
    counts[index] = count_rows(layout, first_line_start(layout, block), block.end());
    source.release(block);
  });

  std::vector<Chunk> chunks;
  const char* at = layout.body.data();
  std::size_t rows = 0;
  std::size_t line = layout.body_line;
  for (std::size_t index = 0; index < counts.size(); ++index) {
    Count& count = counts[index];
    if (count.text.data() != at) count = count_rows(layout, at, block_at(index).end());
    if (count.at_long_row) fail_long_row(source, line + count.lines);
    chunks.push_back({count.text, count.rows, rows, line});
    at = count.text.end();
    rows += count.rows;
    line += count.lines;
  }
  if (rows == 0) fail_data("{}: there are no rows below the header", source.name());
  if (rows > kMostRows) fail_data("{}: there are more rows than the limit of {}", source.name(), kMostRows);
  // Every cell takes a byte, so some row is short. Find it before memory is taken for cells that do not
  // exist.
  if (rows * layout.columns.size() > size + 1) {
    for (Scanner scanner = layout.scan(); scanner.find_row(layout.columns.size()); scanner.skip_row()) {
      check_row(source, layout, scanner);
    }
  }
  return chunks;
}

}  // namespace tussock::table

// Each thread assumes that its chunk starts at a line break outside quotes. That is checked afterwards, in
// order, and the rare chunk that started inside a quoted cell is counted again from the right place.
#include "io/table/chunks.h"

#include "fail.h"
#include "io/table/size_limits.h"
#include "parallel/parallel.h"

namespace tussock::table {
namespace {

/// Of offsets in a shard's body, since processes exchange it.
struct Count {
  std::size_t begin = 0;
  std::size_t end = 0;
  std::size_t rows = 0;
  std::size_t lines = 0;
  std::size_t long_rows = 0;
};

/// Counts rows from `begin` until one ends at or after `limit`.
Count count_rows(const Layout& layout, const char* begin, const char* limit) {
  const auto offset = [&](const char* position) -> std::size_t { return position - layout.body.data(); };
  Scanner scanner({begin, layout.body.end()}, layout.dialect, 0);
  std::size_t rows = 0;
  while (scanner.position() < limit && scanner.find_row(layout.columns.size())) {
    const Scanner start = scanner;
    scanner.skip_row();
    if (std::string_view(start.position(), scanner.position()).size() > kMostRowBytes) {
      return {offset(begin), offset(start.position()), rows, start.line(), 1};
    }
    ++rows;
  }
  return {offset(begin), offset(scanner.position()), rows, scanner.line()};
}

/// Every cell takes a byte, so with more cells than that some row is short. This finds it before memory is
/// taken for cells that do not exist.
void check_cells_fit(const Chunk& chunk) {
  const auto& [source, layout] = *chunk.shard;
  if (chunk.rows * layout.columns.size() <= chunk.text.size() + 1) return;
  for (Scanner scanner(chunk.text, layout.dialect, chunk.first_line); scanner.find_row(layout.columns.size());
       scanner.skip_row())
    check_row(source, layout, scanner);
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

std::vector<Chunk> find_chunks(const Shards& shards, int threads, const Processes& processes) {
  std::vector<std::string_view> bodies;
  for (const Shard& shard : shards) bodies.push_back(shard.layout.body);
  const std::vector<Block> blocks = cut_blocks(bodies, processes);
  std::vector<Count> counts(blocks.size());
  parallel_for(blocks.size(), threads, [&](std::size_t index, int) {
    const Block& block = blocks[index];
    if (!block.is_own) return;
    const auto& [source, layout] = shards[block.shard];
    counts[index] = count_rows(layout, first_line_start(layout.body, block.text, layout.dialect.newline),
                               block.text.end());
    source.release(block.text);
  });
  processes.sum_each(std::span(counts));

  std::vector<Chunk> chunks;
  std::size_t at = 0;
  std::size_t line = 0;
  std::size_t own_rows = 0;
  std::size_t all_rows = 0;
  for (std::size_t index = 0; index < blocks.size(); ++index) {
    const Block& block = blocks[index];
    const Shard& shard = shards[block.shard];
    const std::string_view body = shard.layout.body;
    if (block.text.data() == body.data()) {
      at = 0;
      line = shard.layout.body_line;
    }
    Count& count = counts[index];
    if (count.begin != at) count = count_rows(shard.layout, body.data() + at, block.text.end());
    if (count.long_rows > 0) fail_long_row(shard.source, line + count.lines);
    if (block.is_own) {
      chunks.push_back({&shard, body.substr(at, count.end - at), count.rows, own_rows, line});
      check_cells_fit(chunks.back());
      own_rows += count.rows;
    }
    at = count.end;
    all_rows += count.rows;
    line += count.lines;
  }
  const std::string& name = shards.front().source.name();
  if (all_rows == 0) fail_data("{}: there are no rows below the header", name);
  if (all_rows > kMostRows) fail_data("{}: there are more rows than the limit of {}", name, kMostRows);
  return chunks;
}

}  // namespace tussock::table

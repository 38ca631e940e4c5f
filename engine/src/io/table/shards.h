// A table is one file, or a folder of files whose rows follow each other in the order of their names. Its
// text is cut into blocks, which are dealt to processes and then to their threads.
#pragma once

#include <deque>

#include "io/table/layout.h"
#include "parallel/processes.h"

namespace tussock::table {

struct Shard {
  template <class... SourceArguments>
  explicit Shard(SourceArguments&&... arguments) : source(std::forward<SourceArguments>(arguments)...) {}

  Source source;
  Layout layout;
};

/// Never empty. All have the columns of the first.
using Shards = std::deque<Shard>;

Shards open_shards(const std::filesystem::path& path, const TableOptions& options);

/// Calls visit(column, text, source, line) for the cells of the rows, from the top, while
/// wants_more(rows_seen).
template <class Wanted, class Visit>
void visit_cells(const Shards& shards, const Wanted& wants_more, const Visit& visit) {
  std::size_t row = 0;
  for (const auto& [source, layout] : shards) {
    for (Scanner scanner = layout.scan(); scanner.find_row(layout.columns.size()); ++row) {
      if (!wants_more(row)) return;
      const std::size_t line = scanner.line();
      const std::vector<Cell> cells = scanner.next_row();
      for (std::size_t column = 0; column < std::min(cells.size(), layout.columns.size()); ++column)
        visit(column, cells[column].text, source, line);
    }
  }
}

/// Small enough to balance threads and to keep little of a mapped file in memory.
constexpr std::size_t kBlockBytes = 1 << 20;

struct Block {
  std::size_t shard = 0;
  std::string_view text;  ///< Cut anywhere. A row belongs to the block in which it starts.
  bool is_own = true;     ///< This process's blocks follow those of lower ranks.
};

std::vector<Block> cut_blocks(std::span<const std::string_view> bodies, const Processes& processes);

/// The start of the first line within `block`, a part of `body`, or else the end of the block.
const char* first_line_start(std::string_view body, std::string_view block, char newline);

}  // namespace tussock::table

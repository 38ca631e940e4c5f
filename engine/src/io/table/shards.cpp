#include "io/table/shards.h"

#include <algorithm>

#include "fail.h"
#include "io/table/cells.h"
#include "io/table/size_limits.h"

namespace tussock {
namespace {

namespace fs = std::filesystem;

/// Hidden files, and what Spark and Hadoop leave beside their shards, such as _SUCCESS.
bool is_ignored(const fs::path& entry) {
  const std::string name = entry.filename();
  return name.starts_with('.') || name.starts_with('_');
}

std::vector<std::string> lower_names(const table::Layout& layout) {
  std::vector<std::string> names(layout.columns.size());
  std::ranges::transform(layout.columns, names.begin(), table::lower_case);
  return names;
}

/// A later shard repeats the first one's header, or has none, as when `split` has cut one file.
table::Layout layout_after(const table::Shard& first, const table::Source& source, TableOptions options) {
  const std::vector<std::string> names = lower_names(first.layout);
  options.separator = first.layout.dialect.separator;
  options.header = first.layout.has_header;
  table::Layout layout = find_layout(source, options);
  const std::vector<std::string> own = lower_names(layout);
  if (own == names) return layout;
  if (first.layout.has_header && own.size() == names.size() &&
      std::ranges::find_first_of(own, names) == own.end()) {
    options.header.reset();
    layout = find_layout(source, options);
    if (!layout.has_header) {
      layout.columns = first.layout.columns;
      layout.notes.clear();
      return layout;
    }
  }
  fail_data(
      "{}: its columns are not those of {}; the files in a folder of shards need the same ones, in the same "
      "order",
      source.name(), first.source.name());
}

}  // namespace

bool holds_shards(const fs::path& path) {
  std::error_code not_a_folder;
  bool has_files = false;
  for (const fs::directory_entry& entry : fs::directory_iterator(path, not_a_folder)) {
    if (is_ignored(entry)) continue;
    if (entry.is_directory()) return false;
    has_files = true;
  }
  return has_files;
}

std::vector<fs::path> shard_files(const fs::path& path) {
  if (!holds_shards(path)) return {path};
  std::vector<fs::path> files;
  for (const fs::directory_entry& entry : fs::directory_iterator(path)) {
    if (!is_ignored(entry)) files.push_back(entry);
  }
  if (files.size() > table::kMostShards)
    fail_data("{}: there are more shards than the limit of {}", path.string(), table::kMostShards);
  std::ranges::sort(files);
  return files;
}

namespace table {

Shards open_shards(const fs::path& path, const TableOptions& options) {
  const std::vector<fs::path> files = shard_files(path);
  Shards shards;
  for (const fs::path& file : files) {
    Shard& shard = shards.emplace_back(file, files.size() > 1);
    if (files.size() > 1 && shard.source.text().find_first_not_of(" \t\r\n") == std::string_view::npos) {
      shards.pop_back();
      continue;
    }
    shard.layout = shards.size() == 1 ? find_layout(shard.source, options)
                                      : layout_after(shards.front(), shard.source, options);
    shard.source.release(shard.source.text());
  }
  if (shards.empty()) fail_data("{}: there are no rows", path.string());
  return shards;
}

std::vector<Block> cut_blocks(std::span<const std::string_view> bodies, const Processes& processes) {
  constexpr std::size_t kLeastBlocksEach = 64;
  std::size_t total = 0;
  for (const std::string_view body : bodies) total += body.size();
  const std::size_t size = processes.are_several()
                               ? std::min(kBlockBytes, total / (kLeastBlocksEach * processes.size()) + 1)
                               : kBlockBytes;
  const auto [first_own, end_own] = processes.part_of(total);
  std::vector<Block> blocks;
  for (std::size_t shard = 0, above = 0; shard < bodies.size(); above += bodies[shard++].size()) {
    for (std::size_t at = 0; at < bodies[shard].size(); at += size)
      blocks.push_back(
          {shard, bodies[shard].substr(at, size), above + at >= first_own && above + at < end_own});
  }
  return blocks;
}

const char* first_line_start(std::string_view body, std::string_view block, char newline) {
  if (block.data() == body.data()) return block.data();
  return std::find(block.data() - 1, block.end() - 1, newline) + 1;
}

}  // namespace table
}  // namespace tussock

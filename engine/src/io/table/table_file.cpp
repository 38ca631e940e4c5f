#include <algorithm>
#include <charconv>
#include <cmath>

#include "fail.h"
#include "io/table/cells.h"
#include "io/table/read_plan.h"
#include "io/table/read_rows.h"
#include "parallel/parallel.h"
#include "tussock/spelling.h"
#include "tussock/table.h"

namespace tussock {

using namespace table;

namespace {

std::string stray_message(const Layout& layout, const Table& table, std::size_t column, ColumnUse use,
                          const Stray& stray) {
  const std::string& name = layout.columns[column];
  const std::string where = table.lines.where(stray.row, name);
  if (!is_utf8(stray.cell)) return fmt::format("{}: {}", where, kNotUtf8);
  if (use == ColumnUse::date) {
    return fmt::format("{}: {} is not a time such as 2024-05-31T23:59:59.123", where, in_quotes(stray.cell));
  }
  std::string advice;
  if (kind_of(stray.cell) == CellKind::number) {
    advice = fmt::format(" where the decimal mark is \"{}\"; pass --decimal {} if that is the mark",
                         table.decimal, table.decimal == '.' ? ',' : '.');
  } else if (stray.row == 0 && !layout.has_header) {
    advice = "; pass --header if this line holds the names of the columns";
  } else if (is_open(use)) {
    const bool plain_word = name.find_first_of(" ()[]'") == std::string::npos;
    advice = fmt::format("; pass --categorical {} if it is a category", plain_word ? name : in_quotes(name));
  }
  return fmt::format("{}: {} is not a number{}", where, in_quotes(stray.cell), advice);
}

std::string rounding_note(const RowLines& lines, const std::string& column, std::size_t row, float stored) {
  const float step = std::nextafter(std::abs(stored), INFINITY) - std::abs(stored);
  return fmt::format(
      "{}: float32 rounds this integer to {:.0f}, and can merge others that are less than {:.0f} apart; "
      "subtract an offset if they must stay distinct",
      lines.where(row, column), stored, step);
}

}  // namespace

std::string positional_name(std::size_t position) { return fmt::format("column{}", position + 1); }

std::size_t RowLines::line(std::size_t row) const {
  const auto after = std::ranges::upper_bound(jumps, row, {}, [](const auto& jump) { return jump.first; });
  if (after == jumps.begin()) return row + 1;
  const auto [jump_row, jump_line] = *(after - 1);
  return jump_line + (row - jump_row);
}

const std::string& RowLines::file_of(std::size_t row) const {
  const auto after =
      std::ranges::upper_bound(later_files, row, {}, [](const auto& start) { return start.first; });
  return after == later_files.begin() ? file : (after - 1)->second;
}

std::string RowLines::where(std::size_t row, std::string_view column) const {
  return fmt::format("{}:{}: column {}", file_of(row), line(row), in_quotes(column));
}

void RowLines::append(const std::string& from, std::size_t first_row, const Jumps& more) {
  if (from != file_of(first_row)) later_files.emplace_back(first_row, from);
  for (const auto& [row, number] : more) jumps.emplace_back(first_row + row, number);
}

struct TableFile::Content {
  Content(const std::string& given_name, const TableOptions& given, Shards opened)
      : name(opened.front().source.name() == given_name
                 ? given_name
                 : fmt::format("{} (from {} on)", given_name, opened.front().source.name())),
        options(given),
        shards(std::move(opened)),
        layout(shards.front().layout) {
    for (const std::string& column : layout.columns)
      by_lower_name.emplace(lower_case(column), by_lower_name.size());
  }

  std::string name;
  TableOptions options;
  Shards shards;
  const Layout& layout;
  std::multimap<std::string, std::size_t> by_lower_name;
};

TableFile::TableFile(const std::filesystem::path& path, const TableOptions& options)
    : content_(std::make_shared<Content>(path, options, open_shards(path, options))) {}

TableFile TableFile::from_text(const std::string& name, std::string text, const TableOptions& options) {
  Shards shards;
  Shard& only = shards.emplace_back(name, std::move(text));
  only.layout = find_layout(only.source, options);
  return TableFile(std::make_shared<Content>(name, options, std::move(shards)));
}

Collective* TableFile::collective() const { return content_->options.collective; }
const std::string& TableFile::name() const { return content_->name; }
bool TableFile::has_header() const { return content_->layout.has_header; }
bool TableFile::starts_with_index() const { return content_->layout.starts_with_index; }
const std::vector<std::string>& TableFile::columns() const { return content_->layout.columns; }
std::string_view TableFile::unit(std::size_t column) const {
  return column < content_->layout.units.size() ? content_->layout.units[column].text : "";
}
std::string_view TableFile::preamble() const { return content_->layout.preamble; }

std::optional<std::size_t> TableFile::find(std::string_view wanted) const {
  std::vector<std::size_t> matches;
  const auto [begin, end] = content_->by_lower_name.equal_range(lower_case(wanted));
  for (auto match = begin; match != end; ++match) matches.push_back(match->second);
  const auto differs_in_case = [&](std::size_t column) { return columns()[column] != wanted; };
  if (!std::ranges::all_of(matches, differs_in_case)) std::erase_if(matches, differs_in_case);
  if (matches.empty()) return {};
  if (matches.size() > 1) {
    fail_data("{}: columns {} and {} are both named {}; rename one", name(), matches[0] + 1, matches[1] + 1,
              in_quotes(wanted));
  }
  return matches.front();
}

std::size_t TableFile::column(std::string_view choice) const {
  if (const std::optional<std::size_t> named = find(choice)) return *named;
  const std::size_t count = columns().size();
  if (lower_case(choice) == "last") return count - 1;
  std::size_t position = 0;
  const auto [end, error] = std::from_chars(choice.begin(), choice.end(), position);
  if (end == choice.end() && error == std::errc()) {
    if (position >= 1 && position <= count) return position - 1;
    fail_usage("{}: there is no column {}; positions run from 1 to {}", name(), position, count);
  }
  if (!has_header()) {
    fail_usage("{}: there is no column {}, as the file has no header; give a position from 1 to {}, or last",
               name(), in_quotes(choice), count);
  }
  fail_usage("{}: there is no column {}{}", name(), in_quotes(choice), did_you_mean(choice, columns(), "\""));
}

std::vector<std::vector<std::string>> TableFile::first_cells(std::span<const std::size_t> wanted,
                                                             std::size_t rows) const {
  std::vector<std::vector<std::string>> cells(wanted.size());
  std::multimap<std::size_t, std::size_t> places;
  for (const std::size_t column : wanted) places.emplace(column, places.size());
  // Ids and clocks may start again in each shard, so a later one is looked at only if the first has few rows.
  constexpr std::size_t kEnoughRows = 16;
  const Source* current = nullptr;
  bool is_done = wanted.empty();
  const auto wants_more = [&](std::size_t row) { return row < rows && !is_done; };
  visit_cells(content_->shards, wants_more,
              [&](std::size_t column, std::string_view cell, const Source& source, std::size_t) {
                is_done = is_done ||
                          (std::exchange(current, &source) != &source && cells.front().size() >= kEnoughRows);
                if (is_done) return;
                for (auto [place, end] = places.equal_range(column); place != end; ++place)
                  cells[place->second].emplace_back(cell);
              });
  return cells;
}

Table TableFile::read(std::span<const ColumnUse> uses, const NoteSink& notes, const NoteSink& strays) const {
  const Shards& shards = content_->shards;
  const Layout& layout = content_->layout;
  const TableOptions& options = content_->options;
  if (uses.size() != columns().size()) {
    fail_usage("{}: {} uses were given for {} columns", name(), uses.size(), columns().size());
  }
  const int threads = resolve_threads(options.threads);
  const Processes processes(options.collective);
  const std::vector<Chunk> chunks = find_chunks(shards, threads, processes);
  const char decimal = options.decimal != 0 ? options.decimal : find_decimal_mark(shards, uses);
  const std::vector<ColumnUse> guessed = guess_uses(shards, uses);
  ParsedRows parsed = read_rows(shards.front(), chunks, guessed, decimal, threads, processes);

  std::vector<ColumnUse> settled = guessed;
  for (std::size_t column = 0; column < uses.size(); ++column) {
    const Findings& found = parsed.findings[column];
    if (is_open(uses[column]))
      settled[column] = settle(uses[column], mostly_numbers(found.numbers, found.texts));
  }
  if (settled != guessed) {
    parsed = {};  // Two copies of the values are never in memory together.
    parsed = read_rows(shards.front(), chunks, settled, decimal, threads, processes);
  }

  std::vector<std::string> remarks = layout.notes;
  for (std::size_t column = 0; column < uses.size(); ++column) {
    const Findings& found = parsed.findings[column];
    if (found.first_stray) {
      const std::string message =
          stray_message(layout, parsed.table, column, uses[column], *found.first_stray);
      if (!strays) fail_data("{}", message);
      strays(message);
    }
    if (const auto& rounded = found.first_rounded) {
      remarks.push_back(rounding_note(parsed.table.lines, columns()[column], rounded->row, rounded->stored));
    }
  }
  if (notes) std::ranges::for_each(remarks, std::cref(notes));
  return std::move(parsed.table);
}

}  // namespace tussock

#include "io/table/separator.h"

#include <algorithm>
#include <compare>
#include <map>

#include "io/table/cells.h"
#include "io/table/size_limits.h"

namespace tussock::table {
namespace {

constexpr std::size_t kMostSampleLines = 10'000;

Sample split_rows(std::string_view text, Dialect dialect, std::size_t first_line) {
  Sample sample{dialect, {}};
  Scanner scanner(text, dialect, first_line);
  std::size_t plain_rows = 0;
  std::size_t cells = 0;
  while (plain_rows < kSampleRows && sample.rows.size() < kMostSampleLines && cells < 8 * kMostColumns &&
         scanner.skip_empty_rows()) {
    SampleRow row{scanner, {}, comment_marker(scanner.rest()) > 0};
    row.cells = scanner.next_row();
    plain_rows += row.comment ? 0 : 1;
    cells += row.cells.size();
    sample.rows.push_back(std::move(row));
  }
  // If every row of data starts like a comment (with a colour such as #ff0000, say), none is one.
  if (plain_rows <= 1 && !sample.rows.empty() && sample.rows.back().comment) {
    for (auto row = sample.rows.rbegin(); row != sample.rows.rend() && row->comment; ++row) {
      row->comment = row->cells.size() != sample.rows.front().cells.size();
    }
  }
  std::map<std::size_t, std::size_t> rows_by_cells;
  for (const SampleRow& row : sample.rows) {
    if (row.comment) continue;
    const std::size_t count = ++rows_by_cells[row.cells.size()];
    if (count >= rows_by_cells[sample.usual_cells]) sample.usual_cells = row.cells.size();
  }
  return sample;
}

/// How much like a table a sample is. The members are in order of importance, and more is better.
struct Likeness {
  bool regular = false;  ///< Most rows have the same number of cells.
  bool clean = false;    ///< In most of those, no bare text holds another separator.
  std::size_t usual_rows = 0;
  std::size_t clean_rows = 0;
  std::size_t numbers_in_a_row = 0;
  std::ptrdiff_t minus_texts = 0;

  auto operator<=>(const Likeness&) const = default;
};

Likeness likeness_of(const Sample& sample) {
  Likeness likeness;
  std::size_t plain_rows = 0;
  for (const SampleRow& row : sample.rows) {
    plain_rows += row.comment ? 0 : 1;
    if (!sample.is_usual(row)) continue;
    std::size_t numbers = 0;
    bool clean = true;
    for (const Cell& cell : row.cells) {
      const CellKind kind = kind_of(cell.text);
      numbers += kind == CellKind::number ? 1 : 0;
      if (kind != CellKind::text) continue;
      --likeness.minus_texts;
      clean = clean && (cell.quoted || cell.text.find_first_of(",;\t") == std::string_view::npos);
    }
    ++likeness.usual_rows;
    likeness.clean_rows += clean ? 1 : 0;
    likeness.numbers_in_a_row = std::max(likeness.numbers_in_a_row, numbers);
  }
  likeness.regular = 3 * likeness.usual_rows >= plain_rows;
  likeness.clean = 2 * likeness.clean_rows > likeness.usual_rows;
  return likeness;
}

/// `5 May 2024,1` is a date and a number, or two numbers around a word. Rows of bare numbers leave no doubt.
bool rivals_spaces(const Sample& other, const Sample& spaces) {
  const Likeness theirs = likeness_of(other);
  const Likeness ours = likeness_of(spaces);
  return other.dialect.separator == ',' && ours.minus_texts < 0 && theirs.usual_rows == ours.usual_rows &&
         theirs.clean_rows == ours.clean_rows;
}

}  // namespace

Sample take_sample(std::string_view text, Dialect dialect, std::size_t first_line) {
  if (dialect.separator != 0) return split_rows(text, dialect, first_line);
  std::vector<Sample> candidates;
  for (const char separator : {'\t', ';', ',', '|', ' '}) {
    // Splitting on spaces also splits on tabs, and would cut a tabbed file's text into words.
    if (separator == ' ' && !candidates.empty() && candidates.front().dialect.separator == '\t') continue;
    Sample sample = split_rows(text, {separator, dialect.newline}, first_line);
    if (sample.usual_cells > 1) candidates.push_back(std::move(sample));
  }
  if (candidates.empty()) return split_rows(text, {',', dialect.newline}, first_line);
  Sample& best = *std::ranges::max_element(candidates, {}, likeness_of);
  best.could_be_commas =
      best.dialect.separator == ' ' &&
      std::ranges::any_of(candidates, [&](const Sample& other) { return rivals_spaces(other, best); });
  return std::move(best);
}

}  // namespace tussock::table

// A header is a row with text where the rows below have numbers. Whatever stands above it is a title.
#include "io/table/header.h"

#include <algorithm>
#include <map>
#include <set>
#include <span>

#include "io/table/cells.h"

namespace tussock::table {
namespace {

/// What rows of data look like, judged by the lower half of the sample, which is clear of titles.
class BodyShape {
 public:
  explicit BodyShape(const Sample& sample) : usual_cells_(sample.usual_cells) {
    std::vector<const SampleRow*> rows;
    for (const SampleRow& row : sample.rows) {
      if (!sample.is_usual(row)) continue;
      rows.push_back(&row);
      width_ = std::max(width_, filled_width(row.cells));
    }
    const auto lower_half = std::span(rows).subspan(rows.size() / 2);
    for (std::size_t column = 0; column < width_; ++column) {
      const auto count = [&](CellKind kind) {
        return std::ranges::count(lower_half, kind,
                                  [&](auto* row) { return kind_of(row->cells[column].text); });
      };
      const std::size_t numbers = count(CellKind::number);
      if (numbers > 0 && mostly_numbers(numbers, count(CellKind::text))) numeric_.push_back(column);
    }
  }

  /// Without the empty columns that trailing separators make.
  std::size_t width() const { return width_; }
  bool has_numbers() const { return !numeric_.empty(); }

  bool fits(const std::vector<Cell>& cells) const {
    return cells.size() >= width_ && filled_width(cells) <= usual_cells_;
  }
  /// The first cell always counts, because the header of a saved index leaves it empty.
  static std::size_t filled_cells(const std::vector<Cell>& cells) {
    return 1 + std::count_if(cells.begin() + 1, cells.end(), [](Cell cell) { return !cell.text.empty(); });
  }
  /// A spreadsheet pads a title to the width of the table, but leaves most of it empty.
  bool is_full(const std::vector<Cell>& cells) const {
    return fits(cells) && 2 * filled_cells(cells) > width_;
  }

  bool holds_names(const std::vector<Cell>& cells) const {
    if (!is_full(cells)) return false;
    const std::size_t texts = count_in_numeric(cells, CellKind::text);
    return !has_numbers() || texts > count_in_numeric(cells, CellKind::number);
  }
  bool holds_data(const std::vector<Cell>& cells) const {
    return has_numbers() && is_full(cells) && count_in_numeric(cells, CellKind::text) == 0;
  }
  /// Units are text or dashes. One numeric column would not tell them from a stray cell.
  bool holds_units(const std::vector<Cell>& cells) const {
    return numeric_.size() > 1 && fits(cells) && count_in_numeric(cells, CellKind::number) == 0 &&
           std::ranges::any_of(numeric_,
                               [&](std::size_t column) { return !is_missing_text(cells[column].text); });
  }
  /// With two columns, a lone name could be the header of one column of decimal commas.
  bool holds_title(const std::vector<Cell>& cells) const {
    return width_ > 2 && filled_width(cells) == 1 && kind_of(cells.front().text) == CellKind::text &&
           (!fits(cells) || (has_numbers() && numeric_.front() == 0));
  }

 private:
  std::size_t count_in_numeric(const std::vector<Cell>& cells, CellKind kind) const {
    return std::ranges::count(numeric_, kind,
                              [&](std::size_t column) { return kind_of(cells[column].text); });
  }

  std::size_t usual_cells_;
  std::size_t width_ = 0;
  std::vector<std::size_t> numeric_;
};

struct Header {
  const SampleRow* row;
  std::vector<Cell> names;
};

/// R's write.table gives the column of row names no cell in the header, and R and pandas read any header that
/// is one cell short that way. A separator that ends each row is no cell, and names of rows are whole and
/// distinct.
bool omits_row_names(const SampleRow& row, const Sample& sample) {
  if (&row != sample.rows.data() || row.cells.size() + 1 != sample.usual_cells || row.cells.size() < 2)
    return false;
  std::set<std::string_view> names;
  bool fills_last = false;
  bool could_be_decimal_commas = sample.dialect.separator == ',';
  for (const SampleRow& below : std::span(sample.rows).subspan(1)) {
    if (!sample.is_usual(below)) continue;
    const std::string_view name = below.cells.front().text;
    const bool is_fraction =
        kind_of(name) == CellKind::number && name.find_first_of(".,") != std::string_view::npos;
    if (is_fraction || !names.insert(name).second) return false;
    fills_last = fills_last || !below.cells.back().text.empty();
    could_be_decimal_commas =
        could_be_decimal_commas && std::ranges::all_of(below.cells, [](const Cell& cell) {
          return !cell.quoted && cell.text.find_first_not_of("-0123456789 ") == std::string_view::npos;
        });
  }
  return fills_last && !could_be_decimal_commas;
}

/// The row's cells, without the marker if it is a comment.
Header as_header(const SampleRow& row, const Sample& sample) {
  const std::string_view line = row.start.rest();
  if (row.comment) return {&row, Scanner(line.substr(comment_marker(line)), sample.dialect).next_row()};
  Header header{&row, row.cells};
  if (omits_row_names(row, sample)) header.names.insert(header.names.begin(), Cell());
  return header;
}

/// The fullest row of names above the first row of data. Of equals, the first of the last group wins.
std::optional<Header> find_names(const Sample& sample, const BodyShape& shape) {
  std::optional<Header> best;
  for (const SampleRow& row : sample.rows) {
    if (shape.holds_data(row.cells) && (!row.comment || row.cells.size() == sample.usual_cells)) break;
    Header header = as_header(row, sample);
    if (!shape.holds_names(header.names) || (row.comment && best && !best->row->comment)) continue;
    if (!shape.has_numbers() && !row.comment) return header;
    if (best && !best->row->comment) {
      const auto order = BodyShape::filled_cells(header.names) <=> BodyShape::filled_cells(best->names);
      if (order < 0 || (order == 0 && row.start.line() == best->row->start.line() + 1)) continue;
    }
    best = std::move(header);
    // Names among the data are an error to report, not a reason to drop the rows above them.
    if (!row.comment && &row != &sample.rows.back() && !shape.holds_names((&row + 1)->cells) &&
        shape.is_full((&row + 1)->cells) && (&row + 1)->start.line() == row.start.line() + 1) {
      break;
    }
  }
  return best;
}

/// In a table without numbers, a row of data gives itself away by values that come again below it.
bool recurs_below(const Header& header, const Sample& sample) {
  return std::any_of(header.row + 1, sample.rows.data() + sample.rows.size(), [&](const SampleRow& row) {
    for (std::size_t column = 0; column < std::min(row.cells.size(), header.names.size()); ++column) {
      const std::string_view name = header.names[column].text;
      if (!name.empty() && name == row.cells[column].text) return true;
    }
    return false;
  });
}

/// How much a first row that has numbers where the data does still looks like a header.
enum class Evidence { none, weak, strong };

/// pandas calls unnamed columns 0, 1, 2... That may be data if the rows below hold whole numbers too.
Evidence numbers_the_columns(const SampleRow& row, const Sample& sample) {
  constexpr std::size_t kEnoughCells = 3;
  const std::size_t first = row.cells.front().text.empty() ? 1 : 0;
  if (row.cells.size() < kEnoughCells || !sample.is_usual(sample.rows.back())) return Evidence::none;
  const std::size_t last = std::min(sample.usual_cells, std::max(kEnoughCells, row.cells.size() - 1));
  bool fractions_below = false;
  for (std::size_t column = first; column < last; ++column) {
    if (row.cells[column].text != std::to_string(column - first)) return Evidence::none;
    fractions_below = fractions_below ||
                      sample.rows.back().cells[column].text.find_first_of(".,") != std::string_view::npos;
  }
  return fractions_below ? Evidence::strong : Evidence::weak;
}

/// Columns may be named by years or wavelengths. Only the name above the classes then gives the header away.
Evidence names_the_classes(const SampleRow& row, const Sample& sample) {
  Evidence evidence = Evidence::none;
  for (std::size_t column = 0; column < row.cells.size(); ++column) {
    const std::string_view name = row.cells[column].text;
    if (kind_of(name) != CellKind::text) continue;
    std::map<std::string_view, std::size_t> below;
    for (const SampleRow& other : std::span(&row + 1, sample.rows.data() + sample.rows.size())) {
      if (!other.comment && column < other.cells.size()) ++below[other.cells[column].text];
    }
    if (below.empty() || below.contains(name)) continue;
    // A lone letter is as likely a class.
    if (is_usual_label_name(name) && name.size() > 1) return Evidence::strong;
    if (std::ranges::all_of(below, [](const auto& entry) { return entry.second > 1; }))
      evidence = Evidence::weak;
  }
  return evidence;
}

}  // namespace

Heading find_heading(const Sample& sample, std::optional<bool> wanted) {
  const BodyShape shape(sample);
  const SampleRow& first =
      *std::find_if(sample.rows.begin(), sample.rows.end() - 1, [&](const SampleRow& row) {
        return row.comment ? shape.holds_data(row.cells) : !shape.holds_title(row.cells);
      });
  std::optional<Header> header = wanted.value_or(true) ? find_names(sample, shape) : std::nullopt;
  bool doubtful = false;
  if (!wanted && header && !shape.has_numbers()) {
    doubtful = true;
    if (recurs_below(*header, sample)) header.reset();
  } else if (!header) {
    const Evidence evidence = std::max(numbers_the_columns(first, sample), names_the_classes(first, sample));
    doubtful = !wanted && evidence != Evidence::none;
    if (wanted.value_or(evidence == Evidence::strong)) header = Header{&first, first.cells};
  }
  if (!header) {
    const bool could_be_title = kind_of(first.cells.front().text) == CellKind::text &&
                                filled_width(first.cells) < shape.width() &&
                                BodyShape::filled_cells(first.cells) <= 2;
    return {.top = &first,
            .width = shape.width(),
            .doubtful = doubtful && !could_be_title,
            .could_be_title = could_be_title};
  }

  const SampleRow* next = header->row == &sample.rows.back() ? nullptr : header->row + 1;
  const bool units =
      next != nullptr && shape.holds_units(next->cells) && !recurs_below({next, next->cells}, sample);
  return {header->row, units ? next : nullptr, header->names,
          std::max(shape.width(), filled_width(header->names)), doubtful};
}

}  // namespace tussock::table

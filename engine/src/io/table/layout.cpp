// A header is a row with text where the rows below have numbers. Whatever stands above it is a title.
#include "io/table/layout.h"

#include <algorithm>
#include <optional>

#include "fail.h"
#include "io/table/cells.h"
#include "io/table/separator.h"
#include "io/table/size_limits.h"

namespace tussock::table {
namespace {

constexpr auto kNowhere = std::string_view::npos;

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

/// The row's cells, without the marker if it is a comment.
Header as_header(const SampleRow& row, Dialect dialect) {
  if (!row.comment) return {&row, row.cells};
  const std::string_view line = row.start.rest();
  return {&row, Scanner(line.substr(comment_marker(line)), dialect).next_row()};
}

/// The fullest row of names above the first row of data. Of equals, the first of the last group wins.
std::optional<Header> find_names(const Sample& sample, const BodyShape& shape) {
  std::optional<Header> best;
  for (const SampleRow& row : sample.rows) {
    if (shape.holds_data(row.cells) && (!row.comment || row.cells.size() == sample.usual_cells)) break;
    Header header = as_header(row, sample.dialect);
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

/// pandas calls unnamed columns 0, 1, 2... That is data only if the rows below hold whole numbers too.
bool is_numbered_header(const SampleRow& row, const Sample& sample) {
  constexpr std::size_t kEnoughNumbers = 3;
  const std::size_t first = row.cells.front().text.empty() ? 1 : 0;
  if (row.cells.size() < first + kEnoughNumbers || !sample.is_usual(sample.rows.back())) return false;
  const std::size_t last =
      std::min(sample.usual_cells, std::max(first + kEnoughNumbers, row.cells.size() - 1));
  bool fractions_below = false;
  for (std::size_t column = first; column < last; ++column) {
    if (row.cells[column].text != std::to_string(column - first)) return false;
    fractions_below =
        fractions_below || sample.rows.back().cells[column].text.find_first_of(".,") != kNowhere;
  }
  return fractions_below;
}

bool is_libsvm_row(const SampleRow& row) {
  const auto is_pair = [](const Cell& cell) {
    const std::size_t colon = cell.text.find(':');
    const std::string_view index = cell.text.substr(0, colon);
    return colon != kNowhere && (index == "qid" || kind_of(index) == CellKind::number) &&
           kind_of(cell.text.substr(colon + 1)) == CellKind::number;
  };
  const auto comment = std::ranges::find_if(row.cells, [](Cell cell) { return cell.text.starts_with('#'); });
  return row.comment || (kind_of(row.cells.front().text) == CellKind::number &&
                         std::all_of(row.cells.begin() + 1, comment, is_pair));
}

void refuse_libsvm(const Source& source, std::string_view head, char newline) {
  const Sample words = take_sample(head, {' ', newline}, 1);
  const auto has_pairs = [](const SampleRow& row) { return !row.comment && row.cells.size() > 1; };
  if (std::ranges::all_of(words.rows, is_libsvm_row) && std::ranges::any_of(words.rows, has_pairs)) {
    fail_data("{}: this is the LibSVM format, which cannot be read; save it as CSV", source.name());
  }
}

void check_options(const TableOptions& options) {
  if (options.decimal != 0 && options.decimal != '.' && options.decimal != ',') {
    fail_usage("--decimal must be a point or a comma");
  }
  if (std::string_view("\"\r\n.+-0123456789").find(options.separator) != kNowhere) {
    fail_usage("--separator cannot be a quote, a line break or part of a number");
  }
}

/// Returns the row that the table starts with: its header, or else its first row of data.
const SampleRow& name_columns(const Source& source, const Sample& sample, std::optional<bool> wanted,
                              Layout& layout) {
  const BodyShape shape(sample);
  const SampleRow& first = *std::ranges::find_if(
      sample.rows, [&](const SampleRow& row) { return !row.comment || shape.holds_data(row.cells); });
  std::optional<Header> header = wanted.value_or(true) ? find_names(sample, shape) : std::nullopt;
  bool doubtful = false;
  if (!wanted && header && !shape.has_numbers()) {
    doubtful = true;
    if (recurs_below(*header, sample)) header.reset();
  } else if (!header && wanted.value_or(is_numbered_header(first, sample))) {
    doubtful = !wanted;
    header = Header{&first, first.cells};
  }
  layout.has_header = header.has_value();
  const SampleRow& top = header ? *header->row : first;
  if (doubtful) {
    layout.notes.push_back(fmt::format("{}:{}: taken as {}; pass {} if it is not", source.name(),
                                       top.start.line(), header ? "the header" : "data",
                                       header ? "--no-header" : "--header"));
  }
  const std::vector<Cell> names = header ? header->names : std::vector<Cell>();
  layout.starts_with_index = header && names.front().text.empty();
  std::string scratch;
  for (std::size_t column = 0; column < std::max(shape.width(), filled_width(names)); ++column) {
    const std::string_view name = column < names.size() ? names[column].unescaped(scratch) : "";
    if (!is_utf8(name)) fail_data("{}:{}: {}", source.name(), top.start.line(), kNotUtf8);
    layout.columns.push_back(name.empty() ? positional_name(column) : std::string(name));
  }
  return top;
}

}  // namespace

void fail_long_row(const Source& source, std::size_t line) {
  fail_data("{}:{}: the row is longer than the limit of {} MiB", source.name(), line, kMostRowBytes >> 20);
}

Layout find_layout(const Source& source, const TableOptions& options) {
  constexpr std::string_view kByteOrderMark = "\xef\xbb\xbf";
  constexpr std::size_t kGlanceBytes = 4096;
  check_options(options);
  std::string_view text = source.text();
  if (text.starts_with(kByteOrderMark)) text.remove_prefix(kByteOrderMark.size());
  if (text.substr(0, kGlanceBytes).find('\0') != kNowhere) fail_data("{}: {}", source.name(), kNotUtf8);

  const std::string_view opening = text.substr(0, kMostRowBytes + 1);
  const char newline = opening.find('\n') == kNowhere && opening.find('\r') != kNowhere ? '\r' : '\n';
  if (opening.size() > kMostRowBytes && opening.find(newline) == kNowhere) fail_long_row(source, 1);
  Scanner top(text, {',', newline});
  while (top.line() <= options.skip_lines && !top.rest().empty()) top.skip_line();
  const std::string_view head = top.rest().substr(0, 2 * kMostRowBytes);
  if (options.separator == 0) refuse_libsvm(source, head, newline);

  const Sample sample = take_sample(head, {options.separator, newline}, top.line());
  if (sample.usual_cells == 0) fail_data("{}: there are no rows", source.name());
  Layout layout;
  layout.dialect = sample.dialect;
  const SampleRow& first = name_columns(source, sample, options.header, layout);
  if (layout.columns.empty()) fail_data("{}: there are no rows", source.name());
  if (layout.columns.size() > kMostColumns) {
    fail_data("{}: there are more columns than the limit of {}", source.name(), kMostColumns);
  }
  if (std::any_of(sample.rows.data(), &first, [](const SampleRow& row) { return !row.comment; })) {
    layout.notes.push_back(fmt::format("{}:{}: taken as the header; the lines above it are skipped",
                                       source.name(), first.start.line()));
  }
  Scanner body = first.start;
  if (layout.has_header) body.skip_row();
  layout.preamble = {text.data(), first.start.position()};
  layout.body = {body.position(), text.end()};
  layout.body_line = body.line();
  return layout;
}

}  // namespace tussock::table

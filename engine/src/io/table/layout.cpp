#include "io/table/layout.h"

#include <algorithm>
#include <optional>

#include "fail.h"
#include "io/table/cells.h"
#include "io/table/header.h"
#include "io/table/size_limits.h"

namespace tussock::table {
namespace {

constexpr auto kNowhere = std::string_view::npos;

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
    fail_data("{}: this is the LibSVM format, which has no columns; this command needs a table",
              source.name());
  }
}

bool can_separate(char letter) { return std::string_view("\"\r\n.+-0123456789").find(letter) == kNowhere; }

void check_options(const TableOptions& options) {
  if (options.decimal != 0 && options.decimal != '.' && options.decimal != ',') {
    fail_usage("--decimal must be a point or a comma");
  }
  if (!can_separate(options.separator)) {
    fail_usage("--separator cannot be a quote, a line break or part of a number");
  }
}

/// Moves past a first line such as `sep=;`, with which a file tells Excel its separator, and returns that.
char take_separator_hint(Scanner& top) {
  constexpr std::string_view kHint = "sep=";
  const std::string_view line = top.rest().substr(0, top.rest().find_first_of("\r\n"));
  if (line.size() != kHint.size() + 1 || lower_case(line.substr(0, kHint.size())) != kHint ||
      !can_separate(line.back()))
    return 0;
  top.skip_line();
  return line.back();
}

std::vector<std::string> column_names(const Source& source, const Heading& heading) {
  if (heading.width == 0) fail_data("{}: there are no rows", source.name());
  if (heading.width > kMostColumns) {
    fail_data("{}: there are more columns than the limit of {}", source.name(), kMostColumns);
  }
  std::vector<std::string> names;
  std::string scratch;
  for (std::size_t column = 0; column < heading.width; ++column) {
    const std::string_view name =
        column < heading.names.size() ? heading.names[column].unescaped(scratch) : "";
    if (!is_utf8(name)) fail_data("{}:{}: {}", source.name(), heading.top->start.line(), kNotUtf8);
    names.push_back(name.empty() ? positional_name(column) : std::string(name));
  }
  return names;
}

std::vector<std::string> heading_notes(const Source& source, const Sample& sample, const Heading& heading) {
  std::vector<std::string> notes;
  const auto note = [&](const SampleRow* row, std::string_view text) {
    notes.push_back(fmt::format("{}:{}: {}", source.name(), row->start.line(), text));
  };
  if (std::any_of(sample.rows.data(), heading.top, [](const SampleRow& row) { return !row.comment; })) {
    note(heading.top, "the table starts here; the lines above are skipped as a title");
  }
  if (heading.doubtful) {
    note(heading.top, heading.names.empty() ? "taken as data; pass --header if it is the header"
                                            : "taken as the header; pass --no-header if it is data");
  }
  if (heading.could_be_title) {
    note(heading.top,
         fmt::format("taken as data; pass --skip-lines {} if it is a title", heading.top->start.line()));
  }
  if (heading.units != nullptr) note(heading.units, "skipped as a row of units");
  return notes;
}

}  // namespace

void fail_long_row(const Source& source, std::size_t line) {
  fail_data("{}:{}: the row is longer than the limit of {} MiB", source.name(), line, kMostRowBytes >> 20);
}

Layout find_layout(const Source& source, const TableOptions& options) {
  constexpr std::size_t kGlanceBytes = 4096;
  check_options(options);
  const std::string_view text = without_byte_order_mark(source.text());
  if (text.substr(0, kGlanceBytes).find('\0') != kNowhere) {
    fail_data(
        "{}: {}; a compressed file must be unpacked, a workbook saved as CSV, and a ROS bag converted with "
        "python -m tussock.bag",
        source.name(), kNotUtf8);
  }

  const std::string_view opening = text.substr(0, kMostRowBytes + 1);
  const char newline = opening.find('\n') == kNowhere && opening.find('\r') != kNowhere ? '\r' : '\n';
  if (opening.size() > kMostRowBytes && opening.find(newline) == kNowhere) fail_long_row(source, 1);
  Scanner top(text, {',', newline});
  const char hinted = take_separator_hint(top);
  const char separator = options.separator != 0 ? options.separator : hinted;
  while (top.line() <= options.skip_lines && !top.rest().empty()) top.skip_line();
  const std::string_view head = top.rest().substr(0, 2 * kMostRowBytes);
  if (separator == 0) refuse_libsvm(source, head, newline);

  const Sample sample = take_sample(head, {separator, newline}, top.line());
  if (sample.usual_cells == 0) fail_data("{}: there are no rows", source.name());
  if (sample.could_be_commas) {
    fail_data(
        "{}:{}: the cells could be separated by commas or by spaces; pass --separator , or --separator ' '",
        source.name(), sample.rows.back().start.line());
  }
  const Heading heading = find_heading(sample, options.header);
  const bool has_header = !heading.names.empty();
  Scanner body = (heading.units != nullptr ? heading.units : heading.top)->start;
  if (has_header) body.skip_row();
  return {.dialect = sample.dialect,
          .has_header = has_header,
          .starts_with_index = has_header && heading.names.front().text.empty(),
          .columns = column_names(source, heading),
          .units = heading.units != nullptr ? heading.units->cells : std::vector<Cell>(),
          .preamble = {text.begin(), heading.top->start.position()},
          .body = {body.position(), text.end()},
          .body_line = body.line(),
          .notes = heading_notes(source, sample, heading)};
}

}  // namespace tussock::table

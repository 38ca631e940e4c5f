#include "io/table/scanner.h"

#include <algorithm>

#include "io/table/cells.h"
#include "io/table/size_limits.h"

namespace tussock::table {
namespace {

constexpr auto kNowhere = std::string_view::npos;
/// A row that starts with one of these is no comment.
constexpr std::string_view kSpreadsheetErrors[] = {"#DIV/0!", "#NAME?", "#NULL!",
                                                   "#NUM!",   "#REF!",  "#VALUE!"};

/// Takes off padding, no-break spaces included, and the single quotes that ARFF and Python put around text.
std::string_view bare(std::string_view text) {
  constexpr std::string_view kNoBreakSpace = "\u00a0";
  const auto is_space = [](char letter) { return letter == ' ' || letter == '\t' || letter == '\r'; };
  while (!text.empty()) {
    if (is_space(text.front())) {
      text.remove_prefix(1);
    } else if (is_space(text.back())) {
      text.remove_suffix(1);
    } else if (text.starts_with(kNoBreakSpace)) {
      text.remove_prefix(kNoBreakSpace.size());
    } else if (text.ends_with(kNoBreakSpace)) {
      text.remove_suffix(kNoBreakSpace.size());
    } else {
      break;
    }
  }
  const bool single_quoted = text.size() >= 2 && text.front() == '\'' && text.back() == '\'';
  return single_quoted ? text.substr(1, text.size() - 2) : text;
}

}  // namespace

std::string_view Cell::unescaped(std::string& scratch) const {
  const std::string_view body = text.substr(text.starts_with('\'') && resembles_formula(text) ? 1 : 0);
  if (!quoted || body.find_first_of("\"\r") == kNowhere) return body;
  scratch.clear();
  for (std::size_t at = 0; at < body.size(); ++at) {
    if (body[at] == '"' || body.substr(at).starts_with("\r\n")) ++at;
    scratch += body[at];
  }
  return scratch;
}

std::size_t filled_width(const std::vector<Cell>& cells) {
  std::size_t width = cells.size();
  while (width > 0 && cells[width - 1].text.empty()) --width;
  return width;
}

std::size_t comment_marker(std::string_view line) {
  if (line.starts_with('#')) {
    const auto opens = [&](std::string_view error) { return line.starts_with(error); };
    return std::ranges::any_of(kSpreadsheetErrors, opens) ? 0 : 1;
  }
  return line.starts_with("//") ? 2 : 0;
}

bool Scanner::is_padding(char letter) const {
  return letter == ' ' || (letter == '\t' && dialect_.separator != '\t') ||
         (letter == '\r' && dialect_.newline != '\r');
}

const char* Scanner::skip_padding(const char* from) const {
  while (from != end_ && is_padding(*from)) ++from;
  return from;
}

const char* Scanner::line_end() const { return at_ + std::min(rest().find(dialect_.newline), rest().size()); }

void Scanner::skip_line() { finish_cell(line_end()); }

void Scanner::skip_row() {
  const char* stop = line_end();
  if (std::string_view(at_, stop).find('"') == kNowhere) {
    finish_cell(stop);
    return;
  }
  do {
    next_cell();
  } while (!row_ended_);
}

bool Scanner::skip_empty_rows(bool single_column) {
  for (const char* ahead = at_; ahead != end_; ++ahead) {
    if (*ahead == dialect_.newline) {
      finish_cell(ahead);
    } else if (!single_column && std::string_view(ahead, end_).starts_with("\"\"")) {
      ++ahead;  // In a single column, "" is how a missing value differs from an empty line.
    } else if (*ahead != dialect_.separator && !is_padding(*ahead)) {
      return true;
    }
  }
  at_ = end_;
  return false;
}

bool Scanner::find_row(std::size_t width) {
  for (; skip_empty_rows(width == 1); skip_line()) {
    if (comment_marker(rest()) == 0) return true;
    const std::vector<Cell> cells = Scanner(*this).next_row();
    const std::size_t filled = filled_width(cells);
    if (cells.size() >= width && filled <= width && (filled > 1 || width == 1)) return true;
  }
  return false;
}

bool Scanner::finish_cell(const char* stop) {
  const char* next = skip_padding(stop);
  if (next == end_) {
    row_ended_ = true;
  } else if (*next == dialect_.newline) {
    row_ended_ = true;
    ++line_;
    ++next;
  } else if (*next == dialect_.separator) {
    row_ended_ = false;
    ++next;
  } else if (dialect_.separator == ' ' && next != stop) {
    row_ended_ = false;
  } else {
    return false;
  }
  at_ = next;
  return true;
}

bool Scanner::next_quoted_cell(Cell& cell) {
  const std::string_view inside = rest().substr(1, kMostRowBytes);
  std::size_t close = inside.find('"');
  while (close != kNowhere && inside.substr(close).starts_with("\"\"")) close = inside.find('"', close + 2);
  if (close == kNowhere || !finish_cell(inside.data() + close + 1)) return false;
  line_ += std::ranges::count(inside.substr(0, close), dialect_.newline);
  cell = {bare(inside.substr(0, close)), true};
  return true;
}

Cell Scanner::next_cell() {
  at_ = skip_padding(at_);
  if (at_ != end_ && *at_ == '"') {
    if (Cell cell; next_quoted_cell(cell)) return cell;
    saw_stray_quote_ = true;
  }
  const char second_separator = dialect_.separator == ' ' ? '\t' : dialect_.separator;
  const char* stop = std::find_if(at_, end_, [&](char letter) {
    return letter == dialect_.separator || letter == second_separator || letter == dialect_.newline;
  });
  const Cell cell{bare({at_, stop})};
  finish_cell(stop);
  return cell;
}

std::vector<Cell> Scanner::next_row() {
  std::vector<Cell> cells;
  do {
    const Cell cell = next_cell();
    if (cells.size() <= kMostColumns) cells.push_back(cell);
  } while (!row_ended_);
  return cells;
}

}  // namespace tussock::table

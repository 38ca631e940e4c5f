// Cuts text into rows and cells, as RFC 4180 does, but allowing padding and any separator.
#pragma once

#include <charconv>
#include <string>
#include <string_view>
#include <vector>

namespace tussock::table {

struct Dialect {
  char separator = ',';  ///< A space stands for any run of spaces and tabs.
  char newline = '\n';   ///< A carriage return before a line feed is padding.
};

struct Cell {
  std::string_view text;  ///< Without padding or the quotes around it.
  bool quoted = false;

  /// The text as its writer meant it, with escapes undone. It may live in `scratch`.
  std::string_view unescaped(std::string& scratch) const;
};

/// The cells up to the last one that is not empty.
std::size_t filled_width(const std::vector<Cell>& cells);

/// The length of the `#` or `//` that starts a comment line, or 0.
std::size_t comment_marker(std::string_view line);

/// A position in a text. It never fails, so that it can start at a guess, and is cheap to copy.
class Scanner {
 public:
  Scanner(std::string_view text, Dialect dialect, std::size_t line = 1)
      : at_(text.data()), end_(text.data() + text.size()), dialect_(dialect), line_(line) {}

  const char* position() const { return at_; }
  std::string_view rest() const { return {at_, end_}; }
  std::size_t line() const { return line_; }
  bool row_ended() const { return row_ended_; }
  /// Whether a cell so far opened a quote and did not end with its closing. It was read as plain text.
  bool saw_stray_quote() const { return saw_stray_quote_; }

  /// Moves past empty rows. Returns whether anything is left.
  bool skip_empty_rows(bool single_column = false);
  /// Moves past empty rows and comments. A line that fits a table of `width` columns is no comment, since a
  /// cell may start with `#`. Returns whether anything is left.
  bool find_row(std::size_t width);
  void skip_line();
  void skip_row();

  Cell next_cell();
  /// The rest of the row; it keeps at most one cell more than a table may have.
  std::vector<Cell> next_row();

  /// The fast path: takes the next cell only if it is a bare number in C's spelling.
  bool next_plain_number(double& value) {
    const auto [stop, error] = std::from_chars(at_, end_, value);
    if (error != std::errc() || stop == end_) return false;
    if (*stop == dialect_.separator && *stop != ' ') {
      at_ = stop + 1;
      row_ended_ = false;
      return true;
    }
    return finish_cell(stop);
  }

 private:
  bool is_padding(char letter) const;
  const char* skip_padding(const char* from) const;
  const char* line_end() const;
  /// If the cell may end at `stop`, moves to the next one.
  bool finish_cell(const char* stop);
  bool next_quoted_cell(Cell& cell);

  const char* at_;
  const char* end_;
  Dialect dialect_;
  std::size_t line_;
  bool row_ended_ = true;
  bool saw_stray_quote_ = false;
};

}  // namespace tussock::table

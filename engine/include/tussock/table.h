// The one reader of delimited text, for tables and sensor logs alike. docs/data.md lists the forms it takes.
//
//   const TableFile file("log.csv");                       // finds the separator and the header
//   std::vector uses(file.columns().size(), ColumnUse::number);
//   uses[file.column("time")] = ColumnUse::exact;
//   const Table table = file.read(uses);
#pragma once

#include <cstdint>
#include <filesystem>
#include <map>
#include <memory>
#include <optional>
#include <span>
#include <string>
#include <string_view>
#include <utility>
#include <vector>

#include "tussock/error.h"
#include "tussock/matrix.h"
#include "tussock/schema.h"

namespace tussock {

/// What is left unset is worked out from the file. Messages name these options by the flags given here.
struct TableOptions {
  std::optional<bool> header = {};  ///< --header, --no-header
  char separator = 0;               ///< --separator; a space stands for any run of spaces and tabs.
  char decimal = 0;                 ///< --decimal: '.' or ','. The other one may group thousands.
  std::size_t skip_lines = 0;       ///< --skip-lines: ignored at the top, whatever they hold.
  int threads = 0;                  ///< 0 uses every CPU that the process may.
  /// Each process then reads only its share of the rows, which may be none, within Collective::together().
  Collective* collective = nullptr;
};

/// Whether `path` is a folder of files alone. Names that start with a dot or an underscore do not count.
bool holds_shards(const std::filesystem::path& path);

/// Those files, by name; or else `path` itself.
std::vector<std::filesystem::path> shard_files(const std::filesystem::path& path);

enum class ColumnUse {
  skip,           ///< Not looked at, so never the cause of an error.
  feature,        ///< `number` if most of its filled cells are numbers, otherwise `category`.
  number,         ///< Into Table::values. Text is an error.
  category,       ///< Into Table::values, as positions in Feature::categories.
  exact,          ///< Into Table::exact. Text is an error.
  text,           ///< Into Table::text.
  exact_or_text,  ///< `exact` if most of its filled cells are numbers, otherwise `text`.
  date,           ///< Into Table::exact, as nanoseconds: ISO 8601 dates with times, or times of day.
};

struct ExactColumn {
  std::vector<double> values = {};  ///< NaN where missing.
  /// The same cells, if every one is an integer that fits; otherwise empty.
  std::vector<std::int64_t> integers = {};
};

struct TextColumn {
  static constexpr std::uint32_t kMissing = UINT32_MAX;

  /// Distinct and sorted: numbers first, by value, then the rest by their bytes.
  std::vector<std::string> names = {};
  std::vector<std::uint32_t> codes = {};  ///< By row: a position in `names`, or kMissing.
};

/// Where rows came from, for messages. Rows count from 0 and lines from 1.
struct RowLines {
  std::string file = {};
  /// (row, line) for each row that is not known to be on the line after the row before it.
  using Jumps = std::vector<std::pair<std::size_t, std::size_t>>;
  Jumps jumps = {};
  std::vector<std::pair<std::size_t, std::string>> later_files = {};  ///< Of shards, with their first rows.

  /// Adds rows from `first_row` on. `more` counts them from 0.
  void append(const std::string& from, std::size_t first_row, const Jumps& more);
  const std::string& file_of(std::size_t row) const;
  std::size_t line(std::size_t row) const;
  /// `train.csv:14: column "speed"`
  std::string where(std::size_t row, std::string_view column) const;
};

struct Table {
  /// The feature, number and category columns, in the file's order. `values.rows` counts the rows even
  /// when there are no such columns. Missing cells are NaN; infinities are kept.
  Matrix values = {};
  std::vector<Feature> features = {};             ///< One for each column of `values`.
  std::map<std::size_t, ExactColumn> exact = {};  ///< By position in TableFile::columns().
  std::map<std::size_t, TextColumn> text = {};    ///< Likewise.
  RowLines lines = {};
  char decimal = '.';
};

/// A table whose header has been read. Immutable, cheap to copy, and safe to use from many threads. The file
/// must not shrink meanwhile. Every failure is an Error naming the file and, where there is one, the line.
class TableFile {
 public:
  /// A folder of shards works too. So does a pipe, which is read to its end.
  explicit TableFile(const std::filesystem::path& path, const TableOptions& options = {});
  /// `name` stands for the file in messages.
  static TableFile from_text(const std::string& name, std::string text, const TableOptions& options = {});

  const std::string& name() const;
  Collective* collective() const;
  bool has_header() const;
  /// Whether the header leaves the first column unnamed, as pandas and R do with row numbers.
  bool starts_with_index() const;
  /// A column that the file does not name has its positional_name().
  const std::vector<std::string>& columns() const;
  /// From a row of units below the header; otherwise empty.
  std::string_view unit(std::size_t column) const;
  /// The title and comment lines above the table, as they stand.
  std::string_view preamble() const;

  /// The position, from 0, of the column of this name in any case. An Error if several fit equally well.
  std::optional<std::size_t> find(std::string_view name) const;
  /// The column that a user means by a name, a position from 1, or `last`. Otherwise a usage Error, with the
  /// nearest name.
  std::size_t column(std::string_view choice) const;

  /// For each of `columns`, its cells in up to `rows` rows from the top, unchecked.
  std::vector<std::vector<std::string>> first_cells(std::span<const std::size_t> columns,
                                                    std::size_t rows) const;

  /// Reads every row, given one use for each of columns(). A table without rows is an Error. Notes tell of
  /// skipped titles and of integers that float32 cannot hold. Given `strays`, text among numbers counts as
  /// missing, and each column's first is told to it instead of being an Error.
  Table read(std::span<const ColumnUse> uses, const NoteSink& notes = {}, const NoteSink& strays = {}) const;

 private:
  struct Content;
  explicit TableFile(std::shared_ptr<const Content> content) : content_(std::move(content)) {}

  std::shared_ptr<const Content> content_;
};

/// "column1" for position 0.
std::string positional_name(std::size_t position);

/// The number that a trimmed cell spells, as the reader sees it: NaN if it is missing, nothing if it is text.
std::optional<double> parse_number(std::string_view cell, char decimal = '.');

}  // namespace tussock

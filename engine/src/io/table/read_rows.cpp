#include "io/table/read_rows.h"

#include <algorithm>
#include <cmath>

#include "fail.h"
#include "io/table/cells.h"
#include "io/table/dates.h"
#include "io/table/dictionary.h"
#include "io/table/size_limits.h"
#include "parallel/parallel.h"

namespace tussock::table {
namespace {

/// Where a column's cells go. Which members count depends on `use`.
struct Target {
  ColumnUse use = ColumnUse::skip;
  std::size_t slot = 0;
  ExactColumn* exact = nullptr;
  TextColumn* text = nullptr;
};

/// One thread's own record of one column.
struct Tally {
  Findings findings;
  std::size_t missing = 0;
  bool all_integers = true;
  Dictionary dictionary;
  std::vector<CellKind> kinds_by_code;
};

template <class Sighting>
void keep_first(std::optional<Sighting>& first, const std::optional<Sighting>& other) {
  if (other && (!first || other->row < first->row)) first = other;
}

class RowReader {
 public:
  RowReader(const Shard& first, std::span<const Chunk> chunks, std::span<const ColumnUse> uses, char decimal,
            int threads, const Processes& processes)
      : first_(first),
        processes_(processes),
        chunks_(chunks),
        threads_(chunks.size() > 1 ? threads : 1),
        rows_(chunks.empty() ? 0 : chunks.back().first_row + chunks.back().rows),
        tallies_(threads_, std::vector<Tally>(uses.size())),
        workers_(chunks.size()),
        jumps_(chunks.size()) {
    for (std::size_t column = 0; column < uses.size(); ++column) {
      Target& target = targets_.emplace_back(Target{uses[column], table_.features.size()});
      if (target.use == ColumnUse::exact || target.use == ColumnUse::date) {
        target.exact = &table_.exact[column];
        target.exact->values.resize(rows_);
        target.exact->integers.resize(rows_);
      } else if (target.use == ColumnUse::text) {
        target.text = &table_.text[column];
        target.text->codes.resize(rows_);
      } else if (target.use != ColumnUse::skip) {
        table_.features.push_back({first.layout.columns[column]});
      }
    }
    table_.values = Matrix{rows_, table_.features.size()};
    table_.lines.file = first.source.name();
    table_.decimal = decimal;
  }

  ParsedRows read() && {
    parallel_for(chunks_.size(), threads_, [&](std::size_t chunk, int worker) { read_chunk(chunk, worker); });
    for (std::size_t index = 0; index < chunks_.size(); ++index)
      table_.lines.append(chunks_[index].shard->source.name(), chunks_[index].first_row, jumps_[index]);
    std::vector<Findings> findings;
    findings.reserve(targets_.size());
    for (std::size_t column = 0; column < targets_.size(); ++column)
      findings.push_back(finish_column(column));
    return {std::move(table_), std::move(findings)};
  }

 private:
  void read_chunk(std::size_t index, int worker) {
    const Chunk& chunk = chunks_[index];
    workers_[index] = worker;
    const auto& [source, layout] = *chunk.shard;
    Scanner scanner({chunk.text.begin(), layout.body.end()}, layout.dialect, chunk.first_line);
    std::size_t expected_line = 0;
    for (std::size_t row = chunk.first_row; row < chunk.first_row + chunk.rows; ++row) {
      scanner.find_row(targets_.size());
      if (scanner.line() != expected_line) jumps_[index].emplace_back(row - chunk.first_row, scanner.line());
      expected_line = scanner.line() + 1;
      const Scanner start = scanner;
      if (!read_row(source, scanner, row, tallies_[worker])) check_row(source, layout, start);
    }
    source.release(chunk.text);
  }

  /// Returns whether the row was well formed.
  bool read_row(const Source& source, Scanner& scanner, std::size_t row, std::span<Tally> tallies) {
    const std::size_t line = scanner.line();
    const bool plain_numbers = table_.decimal == '.';
    const std::span<float> values = table_.values.row(row);
    for (std::size_t column = 0; column < targets_.size(); ++column) {
      if (column > 0 && scanner.row_ended()) return false;
      const Target& target = targets_[column];
      Tally& tally = tallies[column];
      if (target.use == ColumnUse::number) {
        double value = 0;
        if (!plain_numbers || !scanner.next_plain_number(value))
          value = number_in(scanner.next_cell(), row, tally);
        values[target.slot] = static_cast<float>(value);
        if (!(std::abs(value) <= kExactInFloat)) tally_unusual(value, row, tally);
      } else if (target.use == ColumnUse::exact) {
        store_exact(scanner, row, *target.exact, tally);
      } else if (target.use == ColumnUse::skip) {
        scanner.next_cell();
      } else if (target.use == ColumnUse::date) {
        store_date(scanner.next_cell(), row, *target.exact, tally);
      } else {
        store_code(target, row, code_in(scanner.next_cell(), source, line, column, tally));
      }
    }
    while (!scanner.row_ended()) {
      if (!scanner.next_cell().text.empty()) return false;
    }
    return !scanner.saw_stray_quote();
  }

  /// Stray text counts as missing for now.
  double number_in(Cell cell, std::size_t row, Tally& tally) const {
    if (const std::optional<double> value = parse_number(cell.text, table_.decimal)) return *value;
    ++(kind_of(cell.text) == CellKind::text ? tally.findings.texts : tally.findings.numbers);
    if (!tally.findings.first_stray) tally.findings.first_stray = {row, std::string(cell.text)};
    return NAN;
  }

  static void tally_unusual(double value, std::size_t row, Tally& tally) {
    // Larger values are amounts whose last digits nobody counts on, not ids or clocks.
    constexpr double kLargestInteger = 0x1p63;
    if (std::isnan(value)) {
      ++tally.missing;
    } else if (!tally.findings.first_rounded && std::abs(value) < kLargestInteger &&
               value == std::trunc(value) && static_cast<float>(value) != value) {
      tally.findings.first_rounded = {row, static_cast<float>(value)};
    }
  }

  void store_exact(Scanner& scanner, std::size_t row, ExactColumn& exact, Tally& tally) const {
    Scanner ahead = scanner;
    Cell cell;
    double value = 0;
    // The text is needed only where a double may have lost digits.
    if (table_.decimal == '.' && ahead.next_plain_number(value) && std::abs(value) < kExactInDouble) {
      scanner = ahead;
    } else {
      value = number_in(cell = scanner.next_cell(), row, tally);
    }
    exact.values[row] = value;
    if (std::isnan(value)) ++tally.missing;
    const std::optional<std::int64_t> integer = exact_integer(cell.text, value);
    exact.integers[row] = integer.value_or(0);
    if (!integer) tally.all_integers = false;
  }

  static void store_date(Cell cell, std::size_t row, ExactColumn& exact, Tally& tally) {
    const std::optional<std::int64_t> nanoseconds = parse_date(cell.text);
    exact.integers[row] = nanoseconds.value_or(0);
    exact.values[row] = nanoseconds ? static_cast<double>(*nanoseconds) : NAN;
    if (nanoseconds) return;
    tally.all_integers = false;
    if (!tally.findings.first_stray && !is_missing_text(cell.text))
      tally.findings.first_stray = {row, std::string(cell.text)};
  }

  std::uint32_t code_in(Cell cell, const Source& source, std::size_t line, std::size_t column,
                        Tally& tally) const {
    if (is_missing_text(cell.text)) return TextColumn::kMissing;
    std::string scratch;
    const std::string_view name = cell.unescaped(scratch);
    const std::uint32_t code = tally.dictionary.code_of(name);
    if (code == tally.kinds_by_code.size()) {
      if (!is_utf8(name)) fail_data("{}:{}: {}", source.name(), line, kNotUtf8);
      check_name_count(column, tally.dictionary.size());
      tally.kinds_by_code.push_back(kind_of(name));
    }
    const CellKind kind = tally.kinds_by_code[code];
    if (kind != CellKind::missing) ++(kind == CellKind::text ? tally.findings.texts : tally.findings.numbers);
    return code;
  }

  void check_name_count(std::size_t column, std::size_t count) const {
    if (count <= kMostNames) return;
    fail_data("{}: column {} has more distinct texts than the limit of {}; leave it out with --drop",
              first_.source.name(), in_quotes(first_.layout.columns[column]), kMostNames);
  }

  void store_code(const Target& target, std::size_t row, std::uint32_t code) {
    if (target.text != nullptr) {
      target.text->codes[row] = code;
    } else {
      table_.values(row, target.slot) = code == TextColumn::kMissing ? NAN : static_cast<float>(code);
    }
  }

  std::uint32_t stored_code(const Target& target, std::size_t row) const {
    if (target.text != nullptr) return target.text->codes[row];
    const float value = table_.values(row, target.slot);
    return std::isnan(value) ? TextColumn::kMissing : static_cast<std::uint32_t>(value);
  }

  /// Replaces each thread's own codes by positions in one sorted list.
  void unify_codes(std::size_t column) {
    const Target& target = targets_[column];
    std::vector<const Dictionary*> dictionaries;
    dictionaries.reserve(tallies_.size());
    for (const auto& tallies : tallies_) dictionaries.push_back(&tallies[column].dictionary);
    Dictionary::Merged merged = Dictionary::merge(dictionaries, table_.decimal);
    if (processes_.are_several()) {
      Dictionary everyones;
      for (const std::string& name : processes_.gather_lists(merged.names)) everyones.code_of(name);
      dictionaries.push_back(&everyones);
      merged = Dictionary::merge(dictionaries, table_.decimal);
    }
    check_name_count(column, merged.names.size());
    parallel_for(chunks_.size(), threads_, [&](std::size_t index, int) {
      const Chunk& chunk = chunks_[index];
      for (std::size_t row = chunk.first_row; row < chunk.first_row + chunk.rows; ++row) {
        const std::uint32_t code = stored_code(target, row);
        if (code != TextColumn::kMissing) store_code(target, row, merged.positions[workers_[index]][code]);
      }
    });
    (target.text != nullptr ? target.text->names : table_.features[target.slot].categories) =
        std::move(merged.names);
  }

  Findings finish_column(std::size_t column) {
    const Target& target = targets_[column];
    Findings total;
    bool all_integers = true;
    // The fast path does not count, so numbers are the cells that were not stored as missing.
    if (target.use == ColumnUse::number || target.use == ColumnUse::exact) total.numbers = rows_;
    for (const auto& tallies : tallies_) {
      const Tally& tally = tallies[column];
      total.numbers = total.numbers + tally.findings.numbers - tally.missing;
      total.texts += tally.findings.texts;
      keep_first(total.first_stray, tally.findings.first_stray);
      keep_first(total.first_rounded, tally.findings.first_rounded);
      all_integers = all_integers && tally.all_integers;
    }
    if (target.exact != nullptr && processes_.any(!all_integers))
      target.exact->integers = std::vector<std::int64_t>();
    total.numbers = processes_.sum(total.numbers);
    total.texts = processes_.sum(total.texts);
    if (target.use == ColumnUse::category || target.use == ColumnUse::text) unify_codes(column);
    return total;
  }

  const Shard& first_;
  Processes processes_;
  std::span<const Chunk> chunks_;
  int threads_;
  std::size_t rows_;
  Table table_;
  std::vector<Target> targets_;
  std::vector<std::vector<Tally>> tallies_;  ///< By worker and column.
  std::vector<int> workers_;                 ///< By chunk, as is the next.
  std::vector<decltype(RowLines::jumps)> jumps_;
};

}  // namespace

ParsedRows read_rows(const Shard& first, std::span<const Chunk> chunks, std::span<const ColumnUse> uses,
                     char decimal, int threads, const Processes& processes) {
  return RowReader(first, chunks, uses, decimal, threads, processes).read();
}

}  // namespace tussock::table

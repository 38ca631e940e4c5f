// LibSVM text: a label, perhaps qid:QUERY, and then INDEX:VALUE pairs. Index i is feature i, whether the file
// counts from 0 or from 1, as in XGBoost.
#include <fmt/format.h>

#include <algorithm>
#include <cmath>
#include <fstream>

#include "append.h"
#include "data/feature_names.h"
#include "fail.h"
#include "io/table/shards.h"
#include "parallel/parallel.h"
#include "parse_text.h"
#include "tussock/table_data.h"

namespace tussock {
namespace {

constexpr double kLastIndex = (1 << 20) - 1;
constexpr std::string_view kQuery = "qid:";
constexpr std::string_view kOneQueryEach = "every row needs one qid, or none does";

std::string_view next_word(std::string_view& line) {
  const auto is_space = [](char letter) { return letter == ' ' || letter == '\t' || letter == '\r'; };
  const auto* const first = std::ranges::find_if_not(line, is_space);
  const std::string_view word(first, std::find_if(first, line.end(), is_space));
  line = {word.end(), line.end()};
  return word;
}

char newline_of(std::string_view text) { return text.find('\n') == std::string_view::npos ? '\r' : '\n'; }

/// Calls visit(number, label, rest) for each line that holds anything but a comment, while it returns true.
template <class Visit>
void for_each_line(std::string_view text, char newline, std::size_t number, const Visit& visit) {
  for (; !text.empty(); ++number) {
    std::string_view line = text.substr(0, text.find(newline));
    text.remove_prefix(std::min(line.size() + 1, text.size()));
    line = line.substr(0, line.find('#'));
    const std::string_view label = next_word(line);
    if (!label.empty() && !visit(number, label, line)) return;
  }
}

template <class Visit>
void for_each_line(std::string_view file, const Visit& visit) {
  for_each_line(table::without_byte_order_mark(file), newline_of(file), 1, visit);
}

/// The rows of one block.
class Piece {
 public:
  std::vector<float> labels;
  std::vector<std::uint32_t> queries;
  SparseMatrix rows;
  RowLines::Jumps jumps;

  void add_row(const std::string& file, const Schema* trained, std::size_t number, std::string_view label,
               std::string_view rest) {
    const auto refuse = [&](std::string_view word, const char* wanted) {
      fail_data("{}:{}: \"{:.40}\" is not {}", file, number, word, wanted);
    };
    if (labels.empty() || number != last_line_ + 1) jumps.emplace_back(labels.size(), number);
    last_line_ = number;
    if (!std::isfinite(labels.emplace_back(parse_number(label).value_or(NAN))))
      refuse(label, "a numeric label");
    entries_.clear();
    for (std::string_view word = next_word(rest); !word.empty(); word = next_word(rest)) {
      if (word.starts_with(kQuery)) {
        if (!parse_number(word.substr(kQuery.size()), queries.emplace_back(), 0, ~0U))
          refuse(word, "a query number");
        continue;
      }
      const std::size_t colon = word.find(':');
      std::int32_t index = 0;
      const std::optional<double> value = parse_number(word.substr(colon + 1));
      if (colon == std::string::npos || !parse_number(word.substr(0, colon), index, 0, kLastIndex) || !value)
        refuse(word, "INDEX:VALUE with an index below 2^20");
      const auto rounded = static_cast<float>(value.value_or(0));
      if (trained == nullptr && std::isinf(rounded)) refuse(word, "finite in float32");
      // No tree can use a feature that training never saw.
      if (trained == nullptr || static_cast<std::size_t>(index) < trained->features.size())
        entries_.emplace_back(index, rounded);
    }
    if (!queries.empty() && queries.size() != labels.size())
      fail_data("{}:{}: {}", file, number, kOneQueryEach);
    if (!std::ranges::is_sorted(entries_)) std::ranges::sort(entries_, {}, &Entry::first);
    const auto repeated = std::ranges::adjacent_find(entries_, {}, &Entry::first);
    if (repeated != entries_.end()) fail_data("{}:{}: index {} occurs twice", file, number, repeated->first);
    for (const auto& [index, value] : entries_) {
      rows.column_indices.push_back(index);
      rows.values.push_back(value);
      rows.columns = std::max<std::size_t>(rows.columns, index + 1);
    }
    rows.row_starts.push_back(std::ssize(rows.values));
  }

 private:
  using Entry = std::pair<std::int32_t, float>;

  std::vector<Entry> entries_;
  std::size_t last_line_ = 0;
};

std::vector<Piece> read_pieces(const std::deque<table::Source>& sources, std::span<const table::Block> blocks,
                               const Schema* trained, int threads, const Processes& processes) {
  std::vector<char> newlines;
  newlines.reserve(sources.size());
  for (const table::Source& source : sources) newlines.push_back(newline_of(source.text()));
  std::vector<std::size_t> breaks(blocks.size());
  parallel_for(blocks.size(), threads, [&](std::size_t index, int) {
    const table::Block& block = blocks[index];
    if (!block.is_own) return;
    breaks[index] = std::ranges::count(block.text, newlines[block.shard]);
    sources[block.shard].release(block.text);
  });
  processes.sum_each(std::span(breaks));
  std::vector<std::size_t> lines(blocks.size(), 1);
  for (std::size_t index = 1; index < blocks.size(); ++index) {
    if (blocks[index].shard == blocks[index - 1].shard) lines[index] = lines[index - 1] + breaks[index - 1];
  }

  std::vector<Piece> pieces(blocks.size());
  parallel_for(blocks.size(), threads, [&](std::size_t index, int) {
    const table::Block& block = blocks[index];
    if (!block.is_own) return;
    const table::Source& source = sources[block.shard];
    const std::string_view body = table::without_byte_order_mark(source.text());
    const char newline = newlines[block.shard];
    const char* begin = table::first_line_start(body, block.text, newline);
    if (begin == block.text.end()) return;
    const char* end = std::find(block.text.end() - 1, body.end(), newline);
    for_each_line({begin, end}, newline, lines[index] + (begin != block.text.data() ? 1 : 0),
                  [&](std::size_t number, std::string_view label, std::string_view rest) {
                    return pieces[index].add_row(source.name(), trained, number, label, rest), true;
                  });
    source.release(block.text);
  });
  return pieces;
}

/// LightGBM and XGBoost keep the number of rows in each query in a file beside the data.
std::vector<std::uint32_t> read_query_sizes(const std::filesystem::path& path, std::size_t rows) {
  std::vector<std::uint32_t> queries;
  for (const char* ending : {".query", ".group"}) {
    const std::string name = path.string() + ending;
    if (!std::filesystem::exists(name)) continue;
    std::size_t total = 0;
    for_each_line(table::Source(name).text(),
                  [&](std::size_t number, std::string_view word, std::string_view) {
                    std::size_t size = 0;
                    if (!parse_number(word, size, 0, INT32_MAX))
                      fail_data("{}:{}: \"{:.40}\" is not a number of rows", name, number, word);
                    queries.resize(std::min(total += size, rows), number);
                    return true;
                  });
    if (total != rows) fail_data("{} counts {} rows, but the data has {}", name, total, rows);
    break;
  }
  return queries;
}

TableData read_rows(const std::filesystem::path& path, const Schema* trained, const TableOptions& options) {
  const Processes processes(options.collective);
  const std::vector<std::filesystem::path> files = shard_files(path);
  std::deque<table::Source> sources;
  std::vector<std::string_view> bodies;
  bodies.reserve(files.size());
  for (const std::filesystem::path& file : files)
    bodies.push_back(table::without_byte_order_mark(sources.emplace_back(file, files.size() > 1).text()));
  const std::vector<table::Block> blocks = table::cut_blocks(bodies, processes);
  std::vector<Piece> pieces =
      read_pieces(sources, blocks, trained, resolve_threads(options.threads), processes);

  TableData data{.lines = {files.front()}};
  SparseMatrix& rows = data.sparse.emplace();
  std::size_t entries = 0;
  for (const Piece& piece : pieces) entries += piece.rows.values.size();
  rows.values.reserve(entries);
  rows.column_indices.reserve(entries);
  for (std::size_t index = 0; index < pieces.size(); ++index) {
    const Piece piece = std::move(pieces[index]);
    if (piece.labels.empty()) continue;
    const std::string& file = sources[blocks[index].shard].name();
    data.lines.append(file, data.labels.size(), piece.jumps);
    append(data.labels, piece.labels);
    append(data.groups.codes, piece.queries);
    if (!data.groups.codes.empty() && data.groups.codes.size() != data.labels.size())
      fail_data("{}:{}: {}", file, piece.jumps.front().second, kOneQueryEach);
    for (const std::int64_t end : std::span(piece.rows.row_starts).subspan(1))
      rows.row_starts.push_back(std::ssize(rows.values) + end);
    append(rows.column_indices, piece.rows.column_indices);
    append(rows.values, piece.rows.values);
    rows.columns = std::max(rows.columns, piece.rows.columns);
  }
  rows.columns = trained != nullptr ? trained->features.size() : processes.largest(rows.columns);
  data.features = {data.labels.size(), 0};
  // Nothing that several processes can train has a use for queries.
  if (processes.are_several()) data.groups = {};
  if (data.groups.codes.empty() && !processes.are_several())
    data.groups.codes = read_query_sizes(path, data.labels.size());
  if (!data.groups.codes.empty()) data.group = "qid";
  return data;
}

}  // namespace

bool is_libsvm(const std::filesystem::path& path) {
  constexpr std::size_t kLooked = 1 << 16;
  std::error_code reported_on_reading;
  const std::vector<std::filesystem::path> files = shard_files(path);
  const auto first = std::ranges::find_if(files, [&](const std::filesystem::path& file) {
    return std::filesystem::is_regular_file(file, reported_on_reading) &&
           !std::filesystem::is_empty(file, reported_on_reading);
  });
  if (first == files.end()) return false;
  std::string start(kLooked, '\0');
  start.resize(std::ifstream(*first, std::ios::binary).read(start.data(), kLooked).gcount());
  bool found = false;
  for_each_line(start, [&](std::size_t, std::string_view label, std::string_view rest) {
    const std::string_view word = next_word(rest);
    const std::size_t colon = word.find(':');
    found = parse_number(label) && colon != std::string::npos && colon > 0 &&
            word.find(':', colon + 1) == std::string::npos &&
            (word.starts_with(kQuery) || word.find_first_not_of("0123456789") == colon) &&
            parse_number(word.substr(colon + 1));
    // A time of day looks alike, but a table's next column would have no colon.
    const std::string_view second = next_word(rest);
    found = found && (second.empty() || second.find(':') != std::string::npos);
    return word.empty() && parse_number(label);
  });
  return found;
}

TableData read_libsvm(const std::filesystem::path& path, Objective objective, const TableOptions& options) {
  TableData data = read_rows(path, nullptr, options);
  for (std::size_t column = 0; column < data.matrix().columns; ++column)
    data.schema.features.push_back({default_feature_name(column)});
  data.schema.classes = encode_classes(data.labels, objective, options.collective);
  return data;
}

TableData read_libsvm(const std::filesystem::path& path, const Schema& schema, bool scoring,
                      const TableOptions& options) {
  if (!has_default_names(schema))
    fail_data("{} is LibSVM, whose features have no names, but the model's do", path.string());
  TableData data = read_rows(path, &schema, options);
  data.schema = schema;
  if (!scoring) data.labels.clear();
  for (std::size_t row = 0; !schema.classes.empty() && row < data.labels.size(); ++row) {
    const auto found = std::ranges::find(schema.classes, fmt::format("{}", data.labels[row] + 0.0F));
    if (found == schema.classes.end()) {
      fail_data("{}:{}: {} is not among the model's classes", data.lines.file_of(row), data.lines.line(row),
                data.labels[row]);
    }
    data.labels[row] = static_cast<float>(found - schema.classes.begin());
  }
  return data;
}

}  // namespace tussock

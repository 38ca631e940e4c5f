// LibSVM text: a label, perhaps qid:QUERY, and then INDEX:VALUE pairs. Index i is feature i, whether the file
// counts from 0 or from 1, as in XGBoost.
#include <algorithm>
#include <cmath>
#include <fstream>

#include "data/feature_names.h"
#include "io/table/source.h"
#include "params/fields.h"
#include "tussock/table_data.h"

namespace tussock {
namespace {

constexpr double kLastIndex = (1 << 20) - 1;
constexpr std::string_view kQuery = "qid:";

std::string_view next_word(std::string_view& line) {
  const auto is_space = [](char letter) { return letter == ' ' || letter == '\t' || letter == '\r'; };
  const auto* const first = std::ranges::find_if_not(line, is_space);
  const std::string_view word(first, std::find_if(first, line.end(), is_space));
  line = {word.end(), line.end()};
  return word;
}

/// Calls visit(number, label, rest) for each line that holds anything but a comment, while it returns true.
template <class Visit>
void for_each_line(std::string_view text, const Visit& visit) {
  if (text.starts_with("\xEF\xBB\xBF")) text.remove_prefix(3);
  const char newline = text.find('\n') == std::string_view::npos ? '\r' : '\n';
  for (std::size_t number = 1; !text.empty(); ++number) {
    std::string_view line = text.substr(0, text.find(newline));
    text.remove_prefix(std::min(line.size() + 1, text.size()));
    line = line.substr(0, line.find('#'));
    const std::string_view label = next_word(line);
    if (!label.empty() && !visit(number, label, line)) return;
  }
}

class Reader {
 public:
  Reader(const std::filesystem::path& path, const Schema* trained) : path_(path), trained_(trained) {
    data_.lines.file = path.string();
  }

  TableData read() && {
    const table::Source source(path_);
    for_each_line(source.text(), [this](std::size_t number, std::string_view label, std::string_view rest) {
      return add_row(number, label, rest), true;
    });
    data_.features = {data_.labels.size(), 0};
    if (data_.groups.codes.empty()) read_query_sizes();
    if (!data_.groups.codes.empty()) data_.group = "qid";
    if (trained_ != nullptr) rows_.columns = trained_->features.size();
    data_.sparse = std::move(rows_);
    return std::move(data_);
  }

 private:
  void add_row(std::size_t number, std::string_view label, std::string_view rest) {
    const auto refuse = [&](std::string_view word, const char* wanted) {
      fail_data("{}:{}: \"{:.40}\" is not {}", data_.lines.file, number, word, wanted);
    };
    const std::size_t row = data_.labels.size();
    if (row == 0 || number != last_line_ + 1) data_.lines.jumps.emplace_back(row, number);
    last_line_ = number;
    if (!std::isfinite(data_.labels.emplace_back(parse_number(label).value_or(NAN))))
      refuse(label, "a numeric label");
    entries_.clear();
    for (std::string_view word = next_word(rest); !word.empty(); word = next_word(rest)) {
      if (word.starts_with(kQuery)) {
        if (!parse_number(word.substr(kQuery.size()), data_.groups.codes.emplace_back(), 0, ~0U))
          refuse(word, "a query number");
        continue;
      }
      const std::size_t colon = word.find(':');
      std::int32_t index = 0;
      const std::optional<double> value = parse_number(word.substr(colon + 1));
      if (colon == std::string::npos || !parse_number(word.substr(0, colon), index, 0, kLastIndex) ||
          !value) {
        refuse(word, "INDEX:VALUE with an index below 2^20");
      }
      const auto rounded = static_cast<float>(value.value_or(0));
      if (trained_ == nullptr && std::isinf(rounded)) refuse(word, "finite in float32");
      // No tree can use a feature that training never saw.
      if (trained_ == nullptr || static_cast<std::size_t>(index) < trained_->features.size())
        entries_.emplace_back(index, rounded);
    }
    if (!data_.groups.codes.empty() && data_.groups.codes.size() != row + 1) {
      fail_data("{}:{}: every row needs one qid, or none does", data_.lines.file, number);
    }
    std::ranges::sort(entries_, {}, &Entry::first);
    const auto repeated = std::ranges::adjacent_find(entries_, {}, &Entry::first);
    if (repeated != entries_.end())
      fail_data("{}:{}: index {} occurs twice", data_.lines.file, number, repeated->first);
    for (const auto& [index, value] : entries_) {
      rows_.column_indices.push_back(index);
      rows_.values.push_back(value);
      rows_.columns = std::max<std::size_t>(rows_.columns, index + 1);
    }
    rows_.row_starts.push_back(std::ssize(rows_.values));
  }

  /// LightGBM and XGBoost keep the number of rows in each query in a file beside the data.
  void read_query_sizes() {
    for (const char* ending : {".query", ".group"}) {
      const std::string name = path_.string() + ending;
      if (!std::filesystem::exists(name)) continue;
      std::vector<std::uint32_t>& codes = data_.groups.codes;
      std::size_t total = 0;
      for_each_line(table::Source(name).text(),
                    [&](std::size_t number, std::string_view word, std::string_view) {
                      std::size_t size = 0;
                      if (!parse_number(word, size, 0, INT32_MAX))
                        fail_data("{}:{}: \"{:.40}\" is not a number of rows", name, number, word);
                      codes.resize(std::min(total += size, data_.labels.size()), number);
                      return true;
                    });
      if (total != data_.labels.size())
        fail_data("{} counts {} rows, but the data has {}", name, total, data_.labels.size());
      return;
    }
  }

  using Entry = std::pair<std::int32_t, float>;

  const std::filesystem::path& path_;
  const Schema* trained_;
  TableData data_;
  SparseMatrix rows_;
  std::vector<Entry> entries_;
  std::size_t last_line_ = 0;
};

}  // namespace

bool is_libsvm(const std::filesystem::path& path) {
  constexpr std::size_t kLooked = 1 << 16;
  std::error_code reported_on_reading;
  if (!std::filesystem::is_regular_file(path, reported_on_reading)) return false;
  std::string start(kLooked, '\0');
  start.resize(std::ifstream(path, std::ios::binary).read(start.data(), kLooked).gcount());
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

TableData read_libsvm(const std::filesystem::path& path, Objective objective) {
  TableData data = Reader(path, nullptr).read();
  for (std::size_t column = 0; column < data.matrix().columns; ++column)
    data.schema.features.push_back({default_feature_name(column)});
  data.schema.classes = encode_classes(data.labels, objective);
  return data;
}

TableData read_libsvm(const std::filesystem::path& path, const Schema& schema, bool scoring) {
  if (!has_default_names(schema))
    fail_data("{} is LibSVM, whose features have no names, but the model's do", path.string());
  TableData data = Reader(path, &schema).read();
  data.schema = schema;
  if (!scoring) data.labels.clear();
  for (std::size_t row = 0; !schema.classes.empty() && row < data.labels.size(); ++row) {
    const auto found = std::ranges::find(schema.classes, fmt::format("{}", data.labels[row] + 0.0F));
    if (found == schema.classes.end()) {
      fail_data("{}:{}: {} is not among the model's classes", path.string(), data.lines.line(row),
                data.labels[row]);
    }
    data.labels[row] = static_cast<float>(found - schema.classes.begin());
  }
  return data;
}

}  // namespace tussock

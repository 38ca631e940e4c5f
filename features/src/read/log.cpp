// Single files that hold several recordings: a log with a label column, and series in long form.
#include <algorithm>
#include <array>
#include <map>
#include <set>

#include "fail.h"
#include "names.h"
#include "read/forms.h"
#include "read/log_file.h"

namespace tussock {
namespace {

/// The column that the user chose, or else the first whose name fits.
template <class Fits>
std::optional<std::size_t> choose_column(const TableFile& file, const std::string& choice, const Fits& fits) {
  if (!choice.empty()) return file.column(choice);
  const auto found = std::ranges::find_if(file.columns(), fits);
  if (found == file.columns().end()) return std::nullopt;
  return found - file.columns().begin();
}

/// Calls visit(begin, end) for each stretch of rows in which no key changes, other than in its case.
template <class Visit>
void for_each_stretch(const LogFile& log, const Visit& visit) {
  if (log.stream.channels.empty()) return;
  const std::size_t rows = log.stream.channels.front().values.size();
  std::size_t begin = 0;
  for (std::size_t row = 1; row <= rows; ++row) {
    const auto changes = [&](const TextColumn& key) {
      return !key.codes.empty() && key.codes[row] != key.codes[row - 1] &&
             folded_name(key_at(key, row)) != folded_name(key_at(key, row - 1));
    };
    if (row == rows || std::ranges::any_of(log.keys, changes)) visit(std::exchange(begin, row), row);
  }
}

std::string required_key(const TextColumn& key, std::size_t row, const RowLines& lines,
                         const std::string& column) {
  std::string text = key_at(key, row);
  if (text.empty()) fail_data("{}: the cell is empty", lines.where(row, column));
  return text;
}

/// The column that the user chose or that has a usual name, or else the last that is not `taken`.
std::size_t find_series_label(const TableFile& file, const std::string& choice,
                              std::array<std::size_t, 2> taken, const NoteSink& notes) {
  const auto is_usual = [](const std::string& name) {
    return names_label(name) || folded_name(name) == "surface";
  };
  if (const std::optional<std::size_t> named = choose_column(file, choice, is_usual)) return *named;
  std::size_t last = file.columns().size() - 1;
  while (last > 0 && std::ranges::count(taken, last) > 0) --last;
  notes(fmt::format("{}: taking the labels from column \"{}\", unless --label names another", file.name(),
                    file.columns()[last]));
  return last;
}

/// The label, group and name of each series, by its id.
std::map<std::string, Recording> read_series_labels(const std::string& id_name,
                                                    const RecordingOptions& options, const NoteSink& notes) {
  const TableFile file(options.labels, {.threads = options.table.threads});
  const std::optional<std::size_t> id = file.find(id_name);
  if (!id) fail_data("{}: no column \"{}\" says which series each label is for", file.name(), id_name);

  const std::size_t recording =
      choose_column(file, "", [&](const std::string& name) {
        const std::string folded = folded_name(name);
        return folded == "group_id" || (names_run(name) && folded != folded_name(id_name));
      }).value_or(*id);
  const std::size_t label = find_series_label(file, options.label, {*id, recording}, notes);
  const std::size_t group = options.group.empty() ? recording : file.column(options.group);
  if (label == *id || label == recording)
    fail_usage("{}: name the column of labels with --label", file.name());

  std::vector uses(file.columns().size(), ColumnUse::skip);
  for (const std::size_t column : {*id, label, recording, group}) uses[column] = ColumnUse::text;
  const Table table = file.read(uses, notes);
  std::map<std::string, Recording> labels;
  for (std::size_t row = 0; row < table.values.rows; ++row) {
    const auto cell = [&](std::size_t column) {
      return required_key(table.text.at(column), row, table.lines, file.columns()[column]);
    };
    if (!labels.emplace(cell(*id), Recording{cell(recording), cell(label), cell(group)}).second) {
      fail_data("{}: series {} is labelled twice", table.lines.where(row, id_name), cell(*id));
    }
  }
  return labels;
}

}  // namespace

std::vector<Recording> read_log(const TableFile& file, const RecordingOptions& options,
                                const NoteSink& notes) {
  const auto label = options.labelled ? choose_column(file, options.label, names_label) : std::nullopt;
  const auto run = choose_column(file, "", names_run);
  const auto group = options.group.empty() ? std::nullopt : std::optional(file.column(options.group));
  const LogFile log = read_log_file(file, std::array{label, run, group}, options, notes);
  const std::string stem = std::filesystem::path(file.name()).stem();

  std::vector<Recording> recordings;
  std::size_t unlabelled = 0;
  for_each_stretch(log, [&](std::size_t begin, std::size_t end) {
    Recording recording{.name = stem, .label = key_at(log.keys[0], begin)};
    if (label && recording.label.empty()) {
      unlabelled += end - begin;
      return;
    }
    if (run) {
      recording.name = required_key(log.keys[1], begin, log.lines, file.columns()[*run]);
    } else if (label || group) {
      recording.name = fmt::format("{}:{}", stem, log.lines.line(begin));
    }
    if (group) recording.group = required_key(log.keys[2], begin, log.lines, options.group);
    recording.streams.push_back(cut_stream(log, begin, end));
    recordings.push_back(std::move(recording));
  });
  if (unlabelled > 0 && recordings.empty()) fail_data("{}: no row has a label", file.name());
  if (unlabelled > 0) notes(fmt::format("{}: left out {} rows that have no label", file.name(), unlabelled));
  return recordings;
}

std::vector<Recording> read_series(const TableFile& file, const RecordingOptions& options,
                                   const NoteSink& notes) {
  std::optional<std::size_t> id = file.find("series_id");
  if (!id) id = choose_column(file, "", names_run);
  if (!id) fail_data("{}: series in long form need a column \"series_id\"", file.name());
  const std::string& id_name = file.columns()[*id];
  std::map<std::string, Recording> labels;
  if (!options.labels.empty()) labels = read_series_labels(id_name, options, notes);
  const LogFile log = read_log_file(file, std::array{id}, options, notes);

  std::vector<Recording> recordings;
  std::set<std::string> seen;
  for_each_stretch(log, [&](std::size_t begin, std::size_t end) {
    const std::string series = required_key(log.keys[0], begin, log.lines, id_name);
    if (!seen.insert(series).second) {
      fail_data("{}: series {} starts a second time; keep its rows together", log.lines.where(begin, id_name),
                series);
    }
    if (!labels.empty() && !labels.contains(series)) {
      fail_data("{}: series {} has no label in {}", log.lines.where(begin, id_name), series,
                options.labels.string());
    }
    recordings.push_back(labels.empty() ? Recording{series} : labels.at(series));
    recordings.back().streams.push_back(cut_stream(log, begin, end));
  });
  return recordings;
}

}  // namespace tussock

// Recordings kept one to a file, or as several files that share a number: imu_03.csv and pro_03.csv.
#include <algorithm>
#include <array>
#include <map>
#include <set>

#include "fail.h"
#include "names.h"
#include "parallel/parallel.h"
#include "read/forms.h"
#include "read/log_file.h"

namespace tussock {
namespace {

namespace fs = std::filesystem;

/// Sorted, so that nothing depends on the file system's order, and without hidden entries.
std::vector<fs::path> entries_of(const fs::path& folder) {
  std::error_code error;
  std::vector<fs::path> entries;
  for (const fs::path& entry : fs::directory_iterator(folder, error)) {
    if (!entry.filename().string().starts_with('.')) entries.push_back(entry);
  }
  if (error) fail_data("{}: cannot read: {}", folder.string(), error.message());
  std::ranges::sort(entries);
  return entries;
}

std::string extension_of(const fs::path& path) { return folded_name(path.extension().string()); }

bool is_delimited(const fs::path& path) {
  return extension_of(path) == ".csv" || extension_of(path) == ".tsv";
}
bool is_text(const fs::path& path) { return extension_of(path) == ".txt"; }

/// "03" for imu_03.csv, and empty for a name without such an ending.
std::string number_ending(const fs::path& path) {
  const std::string stem = path.stem();
  const std::size_t before = stem.find_last_not_of("0123456789");
  return before != std::string::npos && stem[before] == '_' ? stem.substr(before + 1) : "";
}

struct FolderContent {
  std::vector<fs::path> logs;
  std::vector<std::string> ignored;
  bool has_classes = false;
};

FolderContent list_folder(const fs::path& folder, bool (*is_log)(const fs::path&)) {
  FolderContent content;
  std::vector<fs::path> loose_logs;
  for (const fs::path& entry : entries_of(folder)) {
    if (is_log(entry)) loose_logs.push_back(entry);
    if (!fs::is_directory(entry)) continue;
    const std::vector<fs::path> inner = entries_of(entry);
    if (inner.empty()) content.ignored.push_back(entry);
    for (const fs::path& path : inner) {
      if (is_log(path)) content.logs.push_back(path);
      if (!is_log(path)) content.ignored.push_back(path);
    }
  }
  content.has_classes = !content.logs.empty();
  if (content.has_classes)
    content.ignored.insert(content.ignored.end(), loose_logs.begin(), loose_logs.end());
  if (!content.has_classes) content.logs = loose_logs;
  return content;
}

/// Some vendors save logs as .txt. Beside CSV files, though, such a file is more likely someone's notes.
FolderContent list_folder(const fs::path& folder) {
  const FolderContent delimited = list_folder(folder, is_delimited);
  return delimited.logs.empty() ? list_folder(folder, is_text) : delimited;
}

struct StreamFile {
  fs::path path;
  std::set<std::string> columns = {};
  Stream stream = {};
  std::string group = {};
  std::vector<std::string> notes = {};
};

StreamFile read_stream_file(const fs::path& path, const RecordingOptions& options) {
  StreamFile read{path};
  const TableFile file(path, options.table);
  for (const std::string& name : file.columns()) read.columns.insert(folded_name(name));
  const auto group = options.group.empty() ? std::nullopt : file.find(options.group);
  const LogFile log = read_log_file(file, std::array{group}, options,
                                    [&](const std::string& note) { read.notes.push_back(note); });
  if (log.keys[0].names.size() > 1) {
    fail_data("{}: column \"{}\" changes within the file, so it cannot group recordings", file.name(),
              options.group);
  }
  if (!log.keys[0].names.empty()) read.group = log.keys[0].names.front();
  if (!log.stream.channels.empty()) {
    read.stream = cut_stream(log, 0, log.stream.channels.front().values.size());
  } else if (options.channels.empty() && options.drop.empty()) {
    read.notes.push_back(fmt::format("{}: left out, because it has no channel", file.name()));
  }
  return read;
}

Recording join_streams(std::span<StreamFile> files, std::string name, std::string label) {
  Recording recording{std::move(name), std::move(label)};
  for (StreamFile& file : files) {
    if (!file.group.empty()) recording.group = file.group;
    if (file.stream.channels.empty()) continue;
    const Stream& first = recording.streams.empty() ? file.stream : recording.streams.front();
    if (!(first.has_clock && file.stream.has_clock) && first.stamps != file.stream.stamps) {
      fail_data("{} and {} are streams of one recording, but cannot be aligned unless both have a clock",
                first.name, file.stream.name);
    }
    recording.streams.push_back(std::move(file.stream));
  }
  return recording;
}

bool have_different_columns(std::span<const StreamFile> files) {
  std::set<std::set<std::string>> headers;
  for (const StreamFile& file : files) headers.insert(file.columns);
  return headers.size() == files.size();
}

}  // namespace

std::vector<fs::path> recording_files(const fs::path& folder) { return list_folder(folder).logs; }

std::vector<Recording> read_folder(const fs::path& folder, const RecordingOptions& options,
                                   const NoteSink& notes) {
  const FolderContent content = list_folder(folder);
  if (content.logs.empty()) fail_data("{}: no recordings; they go in <class>/*.csv", folder.string());
  if (!content.ignored.empty()) notes("left out, as not <class>/*.csv: " + list_some(content.ignored));

  RecordingOptions serial = options;
  serial.table.threads = 1;
  std::vector<StreamFile> files(content.logs.size());
  parallel_for(files.size(), resolve_threads(options.table.threads),
               [&](std::size_t index, int) { files[index] = read_stream_file(content.logs[index], serial); });

  for (const std::string& name : options.drop) {
    const auto has_it = [&](const StreamFile& file) { return file.columns.contains(folded_name(name)); };
    if (std::ranges::none_of(files, has_it)) {
      fail_usage("--drop: no file in {} has a column \"{}\"", folder.string(), name);
    }
  }

  // By class and then by number, or by name for a file without one.
  std::map<std::pair<std::string, std::string>, std::vector<StreamFile>> bundles;
  for (StreamFile& file : files) {
    std::ranges::for_each(file.notes, notes);
    const std::string label = content.has_classes ? file.path.parent_path().filename() : "";
    const std::string number = number_ending(file.path);
    bundles[{label, number.empty() ? file.path.filename().string() : number}].push_back(std::move(file));
  }

  std::vector<Recording> recordings;
  for (auto& [key, bundle] : bundles) {
    const std::string& label = key.first;
    const std::string prefix = label.empty() ? "" : label + "/";
    if (bundle.size() > 1 && have_different_columns(bundle)) {
      recordings.push_back(join_streams(bundle, prefix + key.second, label));
      continue;
    }
    for (StreamFile& file : bundle) {
      recordings.push_back(join_streams({&file, 1}, prefix + file.path.stem().string(), label));
    }
  }
  for (const Recording& recording : recordings) {
    if (!options.group.empty() && recording.group.empty()) {
      fail_data("recording {} has no column \"{}\" to group it by", recording.name, options.group);
    }
  }
  return recordings;
}

Recording read_with_siblings(const fs::path& file, const RecordingOptions& options, const NoteSink& notes) {
  std::vector<StreamFile> files = {read_stream_file(file, options)};
  const std::string number = number_ending(file);
  for (const fs::path& entry : entries_of(file.has_parent_path() ? file.parent_path() : ".")) {
    const bool is_log = is_delimited(entry) || (is_text(entry) && is_text(file));
    if (!is_log || number.empty() || number_ending(entry) != number) continue;
    const TableFile table(entry, options.table);
    const auto adds_channel = [&](const std::string& channel) {
      return table.find(channel) && !files.front().columns.contains(folded_name(channel));
    };
    if (!std::ranges::any_of(options.channels, adds_channel)) continue;
    notes(fmt::format("also reading {}, another stream of the same recording", entry.string()));
    files.push_back(read_stream_file(entry, options));
  }
  for (const StreamFile& read : files) std::ranges::for_each(read.notes, notes);
  return join_streams(files, file.stem(), "");
}

}  // namespace tussock

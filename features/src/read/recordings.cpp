// Chooses the form to read, and checks the options against what was found.
#include <algorithm>
#include <set>

#include "fail.h"
#include "names.h"
#include "read/forms.h"

namespace tussock {
namespace {

std::vector<Recording> read_labelled_logs(const std::filesystem::path& folder,
                                          const RecordingOptions& options, const NoteSink& notes) {
  std::vector<Recording> recordings;
  for (const std::filesystem::path& file : recording_files(folder))
    std::ranges::move(read_log(TableFile(file, options.table), options, notes),
                      std::back_inserter(recordings));
  return recordings;
}

std::vector<Recording> read_any_form(const std::filesystem::path& path, const RecordingOptions& options,
                                     const NoteSink& notes) {
  if (std::filesystem::is_directory(path)) {
    if (options.series) fail_usage("{} is a folder, but series in long form are one file", path.string());
    if (!options.label.empty() && holds_shards(path)) return read_labelled_logs(path, options, notes);
    if (!options.label.empty())
      fail_usage("--label does nothing on a folder: its subfolders name the classes");
    return read_folder(path, options, notes);
  }
  const TableFile file(path, options.table);
  for (const std::string& name : options.drop) {
    if (!file.find(name)) fail_usage("--drop: {} has no column \"{}\"", file.name(), name);
  }
  if (options.series) return read_series(file, options, notes);
  const bool has_all_channels = std::ranges::all_of(
      options.channels, [&](const std::string& name) { return file.find(name).has_value(); });
  if (has_all_channels || !options.label.empty() || !std::filesystem::is_regular_file(path)) {
    return read_log(file, options, notes);
  }
  return {read_with_siblings(path, options, notes)};
}

}  // namespace

std::vector<Recording> read_recordings(const std::filesystem::path& path, const RecordingOptions& options,
                                       const NoteSink& notes) {
  // The files of a folder are alike, and would each give the same notes.
  std::set<std::string> said;
  std::vector<Recording> recordings = read_any_form(path, options, [&](const std::string& note) {
    if (notes && said.insert(note).second) notes(note);
  });

  std::set<std::string> found;
  for (const Recording& recording : recordings) {
    for (const Stream& stream : recording.streams) {
      for (const Channel& channel : stream.channels) found.insert(folded_name(channel.name));
    }
  }
  for (const std::string& name : options.channels) {
    if (!found.contains(folded_name(name)))
      fail_data("{}: no samples of the channel \"{}\"", path.string(), name);
  }
  if (found.empty())
    fail_data("{}: no column looks like a sensor's; name them with --channels", path.string());
  return recordings;
}

}  // namespace tussock

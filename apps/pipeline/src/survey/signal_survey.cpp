// Surveys a folder of recordings, a log, or series in long form.
#include <fmt/format.h>

#include <map>
#include <set>

#include "../signal_examples.h"
#include "parts.h"
#include "tussock/timing.h"

namespace tussock::survey {
namespace {

namespace fs = std::filesystem;

std::string use_unless_channel(const TableFile& file, const std::string& name, const DataOptions& options) {
  const auto is_chosen = [&](const std::string& choice) {
    return !choice.empty() && file.columns()[file.column(choice)] == name;
  };
  if (options.labels.empty() && (is_chosen(options.roles.label) || names_label(name))) return "label";
  return options.time != "none" && (is_chosen(options.time) || names_clock(name)) ? "clock" : "left out";
}

/// Counts what the files hold, whatever the recordings made of them leave out.
void count_rows_and_columns(const fs::path& path, const DataOptions& options, Survey& survey) {
  std::set<std::string> seen;
  for (const fs::path& log : fs::is_directory(path) ? recording_files(path) : std::vector{path}) {
    const TableFile file(log, options.table);
    survey.rows += file.read(std::vector(file.columns().size(), ColumnUse::skip)).values.rows;
    for (const std::string& name : file.columns()) {
      if (seen.insert(folded_name(name)).second)
        survey.columns.push_back({name, use_unless_channel(file, name, options)});
    }
  }
}

/// Adds the channels' values to the survey's columns, which it finds by name.
class ChannelTally {
 public:
  explicit ChannelTally(Survey& survey) : columns_(survey.columns) {
    for (std::size_t at = 0; at < columns_.size(); ++at)
      positions_.emplace(folded_name(columns_[at].name), at);
  }

  ColumnSurvey& column(const std::string& name) {
    const auto [place, is_new] = positions_.try_emplace(folded_name(name), columns_.size());
    if (is_new) columns_.push_back({name});
    return columns_[place->second];
  }

  RecordingSurvey add(const Recording& recording) {
    RecordingSurvey summary{recording.name, recording.label};
    for (const Stream& stream : recording.streams) {
      for (const Channel& channel : stream.channels) {
        const Timing timing = measure_timing(stream, channel);
        summary.repairs = worst_of(summary.repairs, timing.repairs);
        if (timing.rate > summary.rate)
          std::tie(summary.rate, summary.seconds) = std::pair(timing.rate, timing.seconds);
        ColumnSurvey own{channel.name};
        for (const double value : channel.values) add_value(own, value);
        if (own.is_constant() && timing.rate > 0) summary.flat.push_back(channel.name);
        merge(own);
      }
    }
    return summary;
  }

 private:
  void merge(const ColumnSurvey& own) {
    ColumnSurvey& total = column(own.name);
    total.use = "channel";
    total.missing += own.missing;
    total.lowest = std::fmin(total.lowest, own.lowest);
    total.highest = std::fmax(total.highest, own.highest);
  }

  std::vector<ColumnSurvey>& columns_;
  std::map<std::string, std::size_t> positions_;
};

std::vector<std::string> lacking_channels(const Recording& recording,
                                          std::span<const ChannelLayout> channels) {
  std::set<std::string> held;
  for (const Stream& stream : recording.streams) {
    for (const Channel& channel : stream.channels) held.insert(folded_name(channel.name));
  }
  std::vector<std::string> lacking;
  for (const ChannelLayout& channel : channels) {
    if (!held.contains(folded_name(channel.name))) lacking.push_back(channel.name);
  }
  return lacking;
}

void measure_recordings(std::span<const Recording> recordings, Survey& survey) {
  ChannelTally tally(survey);
  const std::vector<ChannelLayout> channels = survey_channels(recordings);
  for (const Recording& recording : recordings) {
    survey.recordings.push_back(tally.add(recording));
    survey.recordings.back().lacks = lacking_channels(recording, channels);
  }
  for (const ChannelLayout& channel : channels) {
    tally.column(channel.name).rate = channel.rate;
    survey.rate = std::max(survey.rate, channel.rate);
  }
  for (RecordingSurvey& recording : survey.recordings)
    std::erase_if(recording.flat, [&](const std::string& name) { return tally.column(name).is_constant(); });
}

void find_overlaps(std::span<const Recording> recordings, int threads, Survey& survey) {
  const std::vector<std::size_t> firsts = find_shared_samples(recordings, threads);
  std::map<std::size_t, std::set<std::string>> sharing;
  for (std::size_t at = 0; at < firsts.size(); ++at) sharing[firsts[at]].insert(recordings[at].name);
  for (std::size_t at = 0; at < firsts.size(); ++at) {
    std::ranges::remove_copy(sharing[firsts[at]], std::back_inserter(survey.recordings[at].shares_samples),
                             recordings[at].name);
  }
}

void note_recordings(Survey& survey) {
  note_columns(
      survey, [](const ColumnSurvey& column) { return column.use == "channel" && column.is_constant(); },
      "constant channels", "no tree will use their features, and --drop saves computing them");
  std::map<std::vector<std::string>, std::vector<std::string>> lacking;
  std::map<std::string, std::vector<std::string>> flat;
  for (const RecordingSurvey& recording : survey.recordings) {
    if (!recording.lacks.empty()) lacking[recording.lacks].push_back(recording.name);
    for (const std::string& channel : recording.flat) flat[channel].push_back(recording.name);
  }
  for (const auto& [channels, names] : lacking) {
    survey.findings.push_back(fmt::format(
        "recordings that lack {}: {}; training stops at them, and the classes are counted without them",
        list_some(channels), list_some(names)));
  }
  for (const auto& [channel, names] : flat) {
    survey.findings.push_back(fmt::format(
        "{} is constant in {}, but not elsewhere; training takes it as it is", channel, list_some(names)));
  }
}

void count_recordings_by_class(const Examples& examples, Survey& survey) {
  std::vector<std::set<std::string>> names(survey.classes.size());
  for (std::size_t row = 0; row < examples.rows.labels.size(); ++row)
    names[static_cast<std::size_t>(examples.rows.labels[row])].insert(
        examples.recordings[examples.windows[row].recording]);
  std::vector<std::string> lonely;
  for (std::size_t at = 0; at < names.size(); ++at) {
    survey.classes[at].recordings = names[at].size();
    if (names[at].size() == 1) lonely.push_back(survey.classes[at].name);
  }
  if (lonely.empty()) return;
  survey.findings.push_back(fmt::format(
      "classes with a single recording: {}; they train, but a split by recording cannot score them",
      list_some(lonely)));
}

/// The recordings that lack a channel are set aside, so that what is wrong with the others shows too.
void try_training(std::vector<Recording> recordings, const fs::path& path, const DataOptions& options,
                  Survey& survey) {
  std::vector<Recording> whole;
  const RecordingSurvey* incomplete = nullptr;
  for (std::size_t at = 0; at < recordings.size(); ++at) {
    if (survey.recordings[at].lacks.empty()) whole.push_back(std::move(recordings[at]));
    if (!survey.recordings[at].lacks.empty() && incomplete == nullptr) incomplete = &survey.recordings[at];
  }
  try {
    const Examples examples = make_signal_examples(whole, options, {}, findings_of(survey));
    count_classes(survey, examples.rows, find_recipe(options.recipe).balance);
    count_recordings_by_class(examples, survey);
    require_classes(examples, path);
    survey.trainable = incomplete == nullptr;
    if (examples.recipe) {
      survey.training = fmt::format("recipe {}, {} windows {}", examples.recipe->name,
                                    examples.windows.size(), describe_windows(*examples.recipe));
    }
  } catch (const Error& error) {
    survey.training = error.what();
  }
  if (incomplete == nullptr) return;
  survey.training =
      fmt::format("recording {} lacks {}; add its stream, remove it, or choose others with --channels",
                  incomplete->name, list_some(incomplete->lacks));
}

/// Series without a clock or a rate are timed in samples, which is no rate to report.
void forget_rates(Survey& survey) {
  survey.rate = 0;
  for (ColumnSurvey& column : survey.columns) column.rate = 0;
  for (RecordingSurvey& recording : survey.recordings) recording.rate = recording.seconds = 0;
}

}  // namespace

Survey of_signals(const fs::path& path, const DataOptions& options) {
  Survey survey{fs::is_directory(path) ? "folder" : options.labels.empty() ? "log" : "series"};
  std::vector<Recording> recordings = read_training_recordings(path, options, {}, findings_of(survey));
  count_rows_and_columns(path, options, survey);
  measure_recordings(recordings, survey);
  if (!options.labels.empty() && options.rate == 0 && !recordings.front().streams.front().has_clock)
    forget_rates(survey);
  find_overlaps(recordings, options.table.threads, survey);
  note_recordings(survey);
  if (recipe_for(path, options) == nullptr) {
    survey.findings.push_back(fmt::format(
        "read as a sensor log; train and evaluate read it so with --recipe {}", find_recipe("").name));
  }
  try_training(std::move(recordings), path, options, survey);
  return survey;
}

}  // namespace tussock::survey

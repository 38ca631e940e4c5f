// Sensor recordings as they were logged. docs/signals.md lists the forms that are read.
#pragma once

#include <cstdint>
#include <filesystem>
#include <span>
#include <string>
#include <string_view>
#include <vector>

#include "tussock/error.h"
#include "tussock/table.h"

namespace tussock {

/// Leaves room below float32's limit for the features of such samples.
inline constexpr double kLargestSample = 1e30;
/// The year 2115 in Unix time; the difference of two such stamps still fits in 64 bits.
inline constexpr double kLargestStamp = 4.6e18;
/// Messages that overtake each other put a clock back by milliseconds. More than this is a reset.
inline constexpr std::int64_t kLongestStepBack = 250'000'000;

struct Channel {
  std::string name;
  std::vector<double> values = {};  ///< One for each of the stream's stamps. NaN is a missing sample.
};

/// Channels that share a clock.
struct Stream {
  std::string name;
  /// Nanoseconds. A sample whose stamp is not later than all before it is ignored.
  std::vector<std::int64_t> stamps = {};
  std::vector<Channel> channels = {};
  bool has_clock = true;  ///< False if the stamps were made from a given rate.
};

/// Consecutive samples of one class. The stretches of a log that belong to one run share a name.
struct Recording {
  std::string name;
  std::string label = {};  ///< Empty if unknown.
  std::string group = {};  ///< Its value in the column RecordingOptions::group.
  std::vector<Stream> streams = {};
};

/// Columns are chosen by name, in any case. Empty means not given.
struct RecordingOptions {
  /// By default every numeric column that is not a clock, counter, id or label.
  std::vector<std::string> channels = {};
  std::vector<std::string> drop = {};
  std::string time = {};       ///< The clock's column, or "none". By default it is found by its name.
  std::string time_unit = {};  ///< s, ms, us or ns. By default it follows from the clock's name or steps.
  /// Hz, for files without a clock. By default the rate that the file states above its table.
  double rate = 0;
  bool rate_is_assumed = false;  ///< A stated rate then overrules `rate`.
  /// Whether a log is cut where its label changes: the column `label`, or else one named label, class,
  /// target or terrain.
  bool labelled = true;
  std::string label = {};
  std::string group = {};
  /// The log is in long form: one series after another, numbered in a column.
  bool series = false;
  std::filesystem::path labels = {};  ///< The table that labels those series.
  TableOptions table = {};
};

/// Reads a folder DIR/<class>/*.csv, a folder of unlabelled files, or one log. Every failure is an Error
/// naming the file, and the line and column or the option that settles it.
std::vector<Recording> read_recordings(const std::filesystem::path& path,
                                       const RecordingOptions& options = {}, const NoteSink& notes = {});

/// The files that read_recordings() takes from a folder.
std::vector<std::filesystem::path> recording_files(const std::filesystem::path& folder);

/// For each recording, the first of those that it shares samples with, directly or through others; its own
/// position if there is none. Finds shared stretches of about 100 samples or more. Standstill never counts.
std::vector<std::size_t> find_shared_samples(std::span<const Recording> recordings, int threads = 0);

/// Whether a column of this name, such as "t" or "Timestamp (ms)", is taken for a clock.
bool names_clock(std::string_view name);

/// Whether a column of this name is by default the label of a log.
bool names_label(std::string_view name);

/// The form in which the names of channels and classes are compared.
std::string folded_name(std::string_view name);

}  // namespace tussock

// What is in, or wrong with, some data, and what training would do about it.
#pragma once

#include <cmath>
#include <string>
#include <vector>

#include "tussock/examples.h"

namespace tussock {

struct ColumnSurvey {
  std::string name;
  std::string use = "left out";  ///< Or feature, channel, clock, label, weight or group.
  // The rest is known only if is_measured().
  std::size_t missing = 0;
  std::size_t categories = 0;  ///< 0 for numbers.
  double lowest = NAN;         ///< Of numbers, as is the next.
  double highest = NAN;
  double rate = 0;  ///< Of a channel, in Hz.

  bool is_measured() const { return missing + categories > 0 || !std::isnan(lowest); }
  bool is_constant() const { return categories == 1 || (categories == 0 && lowest == highest); }
};

struct ClassSurvey {
  std::string name;
  std::size_t examples = 0;  ///< Rows of a table, or windows.
  std::size_t recordings = 0;
};

struct RecordingSurvey {
  std::string name;
  std::string label = {};
  // Of its fastest channel.
  double seconds = 0;
  double rate = 0;
  Repairs repairs = {};                          ///< The worst of its channels.
  std::vector<std::string> lacks = {};           ///< Channels that other recordings have.
  std::vector<std::string> flat = {};            ///< Channels that vary only in other recordings.
  std::vector<std::string> shares_samples = {};  ///< With these recordings.
};

struct Survey {
  std::string form;  ///< table, LibSVM, log, folder or series.
  std::size_t rows = 0;
  std::vector<ColumnSurvey> columns = {};
  double rate = 0;  ///< Of the fastest channel, in Hz; 0 if unknown.
  std::vector<ClassSurvey> classes = {};
  std::vector<RecordingSurvey> recordings = {};
  std::vector<std::string> findings = {};
  /// Each column's first cell that cannot be read. The figures count such cells as missing.
  std::vector<std::string> bad_cells = {};
  bool trainable = false;
  std::string training = {};  ///< What it would learn from, or why it would stop.
};

/// Needs no label. A file is taken for a log if the options say so, or if it has a sensor's clock or states
/// its rate. Files are read more than once, so a pipe will not do. Throws Error only if the data cannot be
/// read.
Survey survey_data(const std::filesystem::path& path, const DataOptions& options = {},
                   Objective objective = Objective::automatic);

std::string text_survey(const Survey& survey);

/// One JSON object, with the keys that docs/data.md lists.
std::string json_survey(const Survey& survey);

}  // namespace tussock

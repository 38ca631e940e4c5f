// An evaluation as one HTML page, which needs no network and runs no script.
#pragma once

#include <string>
#include <vector>

#include "tussock/evaluate.h"

namespace tussock {

struct TextTable {
  std::string title;
  std::string caption = {};
  std::vector<std::vector<std::string>> rows = {};  ///< The first holds the headings.
};

/// Every string is plain text in UTF-8, which the page escapes.
struct PageContent {
  /// Without its diagnoses the page has no learning curves; see FoldOptions::diagnose.
  const Evaluation& evaluation;
  const Examples& examples;            ///< Those that were evaluated.
  const TrainingPlan* plan = nullptr;  ///< Null for a model that was trained earlier.
  const Model* model = nullptr;        ///< Without it, the top features are those of the folds' models.
  const Examples* training = nullptr;  ///< Those that the plan was applied to, if they are not `examples`.
  std::string title = {};
  std::string remark = {};  ///< Follows the sentence on how the data was split.
  std::vector<std::string> notes = {};
  std::vector<std::string> command = {};  ///< With the program first. The page quotes it for a shell.
  std::vector<TextTable> tables = {};     ///< Shown last, in full.
};

/// Apart from `tables`, its size does not grow with the rows, classes, features or recordings.
std::string html_page(const PageContent& content);

}  // namespace tussock

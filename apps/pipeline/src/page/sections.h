// The parts of the page. Each is empty where it does not apply.
#pragma once

#include <algorithm>
#include <numeric>

#include "charts.h"
#include "tussock/page.h"

namespace tussock::page {

/// With more classes a phone has no room for counts in the confusion matrix.
constexpr std::size_t kFewClasses = 7;

Html summary(const PageContent& content);
Html notes_section(const PageContent& content);
Html command_section(const PageContent& content);

// For classes.
Html confusion_section(const PageContent& content);
Html class_scores_section(const PageContent& content);
Html class_counts_section(const PageContent& content);
Html calibration_section(const PageContent& content);

// For amounts and rankings.
Html predictions_section(const PageContent& content);
Html residuals_section(const PageContent& content);
Html ranking_section(const PageContent& content);

Html learning_section(const PageContent& content);
Html features_section(const PageContent& content);

// For signals.
Html speed_section(const PageContent& content);
Html recordings_section(const PageContent& content);
Html timeline_section(const PageContent& content);
Html spectrum_section(const PageContent& content);

inline const Examples& training_examples(const PageContent& content) {
  return content.training != nullptr ? *content.training : content.examples;
}

inline const char* row_noun(const PageContent& content) {
  return content.examples.recipe ? "windows" : "rows";
}

/// Ends the caption of what is drawn from Evaluation::held_out.
inline const char* first_repeat_only(const PageContent& content) {
  return content.evaluation.repeats.size() > 1 ? " From the first repeat." : "";
}

inline std::size_t class_of(const Examples& examples, std::size_t row) {
  return static_cast<std::size_t>(examples.rows.labels[row]);
}

inline double weight_of(const Examples& examples, std::size_t row) {
  return examples.rows.weights.empty() ? 1 : examples.rows.weights[row];
}

/// The positions of at most `most` values, greatest first.
inline std::vector<std::size_t> greatest(std::span<const double> values, std::size_t most) {
  std::vector<std::size_t> order(values.size());
  std::iota(order.begin(), order.end(), 0);
  std::ranges::stable_sort(order, std::greater(), [&](std::size_t at) { return values[at]; });
  order.resize(std::min(order.size(), most));
  return order;
}

}  // namespace tussock::page

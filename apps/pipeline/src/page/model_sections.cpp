// How the model learned, and from what.
#include <fmt/format.h>

#include "sections.h"
#include "tussock/explain.h"

namespace tussock::page {
namespace {

constexpr std::size_t kMostCurves = 10;
constexpr std::size_t kMostFeatures = 12;

Series curve_of(const char* title, Colour colour, Mark mark, std::span<const double> rounds,
                std::span<const double> values) {
  Series series{title, colour, mark};
  for (std::size_t at = 0; at < values.size(); ++at) series.points.push_back({rounds[at], values[at]});
  return series;
}

std::vector<double> mean_importances(std::span<const Diagnosis> diagnoses) {
  std::vector<double> mean;
  for (const Diagnosis& diagnosis : diagnoses) {
    mean.resize(diagnosis.importances.size());
    for (std::size_t at = 0; at < mean.size(); ++at)
      mean[at] += diagnosis.importances[at] / static_cast<double>(diagnoses.size());
  }
  return mean;
}

}  // namespace

Html learning_section(const PageContent& content) {
  const std::span all(content.evaluation.diagnoses);
  if (all.empty() || all.front().curve.rounds.empty()) return "";
  const LearningCurve& first = all.front().curve;
  Plot chart{{.title = first.of_forest ? "Trees" : "Rounds", .includes = {0}, .whole = true}, {first.metric}};
  chart.y.title.front() = static_cast<char>(std::toupper(chart.y.title.front()));
  const bool has_training = !first.training.empty();
  for (const Diagnosis& diagnosis : all.first(std::min(all.size(), kMostCurves))) {
    const LearningCurve& curve = diagnosis.curve;
    if (has_training)
      chart.series.push_back(curve_of("Training", kOrange, Mark::dashes, curve.rounds, curve.training));
    chart.series.push_back(
        curve_of(has_training ? "Held out" : "", kBlue, Mark::line, curve.rounds, curve.held_out));
  }
  Html caption = first.of_forest ? "Where the curve is flat, more trees add nothing."
                                 : "Where the curve stops improving, more rounds only fit noise.";
  if (all.size() > 1)
    caption += all.size() > kMostCurves ? " A line for each of the first folds." : " A line for each fold.";
  return card({"learning", "Learning curves", caption + first_repeat_only(content), plot(chart)});
}

Html features_section(const PageContent& content) {
  const std::vector<double> shares = content.model != nullptr
                                         ? feature_importances(*content.model)
                                         : mean_importances(content.evaluation.diagnoses);
  std::vector<std::size_t> top = greatest(shares, kMostFeatures);
  std::erase_if(top, [&](std::size_t at) { return !(shares[at] > 0); });
  if (top.empty()) return "";
  const std::vector<Feature>& features = content.examples.rows.schema.features;
  std::vector<std::vector<Html>> rows = {{"Feature", "Share of the gain"}};
  for (const std::size_t at : top)
    rows.push_back({name(features[at].name), bar(percent(shares[at]), shares[at] / shares[top.front()])});
  return card({"features", "Top features",
               fmt::format("{} of {}, by the loss that their splits remove in training{}.", top.size(),
                           number(static_cast<double>(shares.size())),
                           content.model == nullptr && content.evaluation.diagnoses.size() > 1
                               ? ", averaged over the folds"
                               : ""),
               table(rows)});
}

}  // namespace tussock::page

// How each class fares, and whether its probabilities can be believed.
#include <fmt/format.h>

#include <array>
#include <cmath>

#include "sections.h"

namespace tussock::page {
namespace {

/// As many columns as a phone can show and still have legible rows.
constexpr std::size_t kMostClasses = 26;
constexpr std::size_t kLongestHeading = 14;
constexpr std::size_t kListedMistakes = 6;

/// The classes with the greatest values, in their usual order.
std::vector<std::size_t> choose_classes(std::span<const double> values) {
  std::vector<std::size_t> chosen = greatest(values, kMostClasses);
  std::ranges::sort(chosen);
  return chosen;
}

/// Mistakes are tinted by the root of their share times `boost`, so that rare ones still show.
Html confusion_cell(double count, double support, bool right, double boost) {
  constexpr double kStrongestTint = 0.62;
  if (!(count > 0)) return "<td></td>";
  const double share = count / support;
  return fmt::format(
      R"html(<td style="background:rgb(var(--{})/{:.2f})" title="{}"><span>{}</span></td>)html",
      right ? "right" : "wrong", kStrongestTint * (right ? share : std::sqrt(std::min(boost * share, 1.0))),
      number(count),
      count < 1e4 && count == std::trunc(count) ? fmt::format("{:g}", count) : compact(count, 3));
}

Html confusion_matrix(const Evaluation& evaluation, std::span<const std::size_t> shown) {
  // The more classes there are, the thinner the mistakes of each are spread.
  const double boost = std::max(1.0, static_cast<double>(shown.size()) / 3);
  std::size_t longest = 0;
  Html rows = "<tr><td></td>";
  for (const std::size_t index : shown) {
    longest = std::max(longest, std::min(count_characters(evaluation.classes[index]), kLongestHeading));
    rows += fmt::format("<th><div>{}</div></th>", name(evaluation.classes[index], kLongestHeading));
  }
  for (const std::size_t truth : shown) {
    rows += fmt::format("</tr>\n<tr><th>{}</th>", name(evaluation.classes[truth], kLongestHeading));
    for (const std::size_t guess : shown) {
      rows += confusion_cell(evaluation.scores.confusion[truth][guess],
                             evaluation.scores.per_class[truth].support, truth == guess, boost);
    }
  }
  constexpr std::size_t kCharactersAcross = 24;
  constexpr std::size_t kTurnedHeadingsOnAPhone = 15;
  Html style = shown.size() > kFewClasses ? "matrix many" : "matrix";
  if (longest > 1 && longest * shown.size() > kCharactersAcross)
    style += shown.size() > kTurnedHeadingsOnAPhone ? " turned crowded" : " turned";
  return fmt::format(R"(<table class="{}"><col style="width:{:.1f}em">{}</tr></table>)", style,
                     0.72 * static_cast<double>(longest) + 1, rows);
}

Html commonest_mistakes(const Evaluation& evaluation) {
  const std::size_t classes = evaluation.classes.size();
  std::vector<double> counts;
  std::vector<std::pair<std::size_t, std::size_t>> pairs;
  for (std::size_t truth = 0; truth < classes; ++truth) {
    for (std::size_t guess = 0; guess < classes; ++guess) {
      if (truth == guess || evaluation.scores.confusion[truth][guess] == 0) continue;
      counts.push_back(evaluation.scores.confusion[truth][guess]);
      pairs.emplace_back(truth, guess);
    }
  }
  std::vector<std::vector<Html>> rows = {{"Commonest mistakes", "Count", "Of the class"}};
  for (const std::size_t at : greatest(counts, kListedMistakes)) {
    const auto [truth, guess] = pairs[at];
    rows.push_back(
        {name(evaluation.classes[truth]) + " <small>taken for</small> " + name(evaluation.classes[guess]),
         number(counts[at]), percent(counts[at] / evaluation.scores.per_class[truth].support)});
  }
  return counts.empty() ? "" : table(rows, "figures mistakes");
}

/// How much each class counts in training, and a sentence on why. Empty if the plan leaves them as they are.
std::pair<std::vector<double>, Html> balanced_counts(std::vector<double> counts, const TrainingPlan& plan) {
  if (plan.balance == Balance::smote) {
    const double target = std::round(plan.smote.ratio * std::ranges::max(counts));
    for (double& count : counts) count = count > 0 ? std::max(count, target) : 0;
    return {counts, "SMOTE adds synthetic rows to the smaller classes, in training only."};
  }
  if (plan.params.class_weight == "balanced") {
    const auto present = static_cast<double>(counts.size() - std::ranges::count(counts, 0.0));
    const double even = std::reduce(counts.begin(), counts.end()) / present;
    for (double& count : counts) count = count > 0 ? even : 0;
    return {counts, "Class weights make every class count as much in training."};
  }
  const bool weighted = !plan.params.class_weight.empty() || plan.params.scale_pos_weight != 1;
  return {{},
          weighted ? "Training then applies the class weights that were given."
                   : "Training takes them as they are."};
}

}  // namespace

Html confusion_section(const PageContent& content) {
  const Evaluation& evaluation = content.evaluation;
  const std::size_t classes = evaluation.classes.size();
  if (classes == 0) return "";
  std::vector<double> mistakes(classes);
  for (std::size_t truth = 0; truth < classes; ++truth) {
    for (std::size_t guess = 0; guess < classes; ++guess) {
      const double count = truth == guess ? 0 : evaluation.scores.confusion[truth][guess];
      mistakes[truth] += count;
      mistakes[guess] += count;
    }
  }
  Html caption = "True classes run down, and predicted ones across in the same order. Orange is wrong.";
  if (evaluation.repeats.size() > 1) caption += " Counts are summed over the repeats.";
  if (classes > kMostClasses)
    caption += fmt::format(" These are the {} most confused of {} classes.", kMostClasses, classes);
  return card({"confusion", "Confusion matrix", caption,
               confusion_matrix(evaluation, choose_classes(mistakes)) +
                   (classes > kFewClasses ? commonest_mistakes(evaluation) : "")});
}

Html class_scores_section(const PageContent& content) {
  const Evaluation& evaluation = content.evaluation;
  if (evaluation.classes.empty()) return "";
  std::vector<double> shortfalls;
  shortfalls.reserve(evaluation.classes.size());
  for (const ClassScores& entry : evaluation.scores.per_class) shortfalls.push_back(1 - entry.f1);
  const auto rate = [](double share) { return bar(percent(share), share); };
  std::vector<std::vector<Html>> rows = {{"Class", "Precision", "Recall", "F1", "Support"}};
  for (const std::size_t index : choose_classes(shortfalls)) {
    const ClassScores& entry = evaluation.scores.per_class[index];
    rows.push_back({name(evaluation.classes[index]), rate(entry.precision), rate(entry.recall),
                    rate(entry.f1), number(entry.support)});
  }
  Html caption = "Precision is how often a predicted class is right; recall is how much of a class is found.";
  if (shortfalls.size() > kMostClasses)
    caption +=
        fmt::format(" These are the {} of {} classes with the lowest F1.", kMostClasses, shortfalls.size());
  return card({"classes", "Scores by class", caption, table(rows)});
}

Html class_counts_section(const PageContent& content) {
  const Examples& examples = training_examples(content);
  const std::vector<std::string>& classes = examples.rows.schema.classes;
  if (classes.empty()) return "";
  std::vector<double> counts(classes.size());
  for (std::size_t row = 0; row < examples.rows.labels.size(); ++row)
    counts[class_of(examples, row)] += weight_of(examples, row) > 0;
  const auto [after, reason] = content.plan != nullptr ? balanced_counts(counts, *content.plan)
                                                       : std::pair<std::vector<double>, Html>();
  Html caption = fmt::format("The {} of each class in the {} data. {}", row_noun(content),
                             content.plan != nullptr ? "training" : "scored", reason);
  std::vector<std::size_t> order = greatest(counts, counts.size());
  const double largest = counts[order.front()];
  if (order.size() > kMostClasses) {
    order.erase(order.begin() + kMostClasses / 2, order.end() - kMostClasses / 2);
    caption +=
        fmt::format(" These are the {0} largest and {0} smallest of {1}.", kMostClasses / 2, counts.size());
  }
  std::vector<std::vector<Html>> rows = {{"Class", "In the data"}};
  if (!after.empty()) rows.front().emplace_back("After balancing");
  for (const std::size_t index : order) {
    rows.push_back({name(classes[index]), bar(number(counts[index]), counts[index] / largest)});
    if (!after.empty()) rows.back().push_back(bar(number(after[index]), after[index] / largest, kGreen));
  }
  return card({"counts", "Class counts", caption, table(rows)});
}

Html calibration_section(const PageContent& content) {
  constexpr std::size_t kBins = 10;
  constexpr std::size_t kFewestRows = 5;
  const std::vector<std::string>& classes = content.evaluation.classes;
  if (classes.empty()) return "";
  struct Bin {
    std::size_t rows = 0;
    double weight = 0;
    double claimed = 0;
    double right = 0;
  };
  std::array<Bin, kBins> bins = {};
  const auto& [rows, predictions] = content.evaluation.held_out;
  const bool binary = classes.size() == 2;
  for (std::size_t at = 0; at < rows.size(); ++at) {
    const std::size_t claim = binary ? 1 : likeliest_class(predictions.row(at));
    const double probability = predictions(at, claim);
    const double weight = weight_of(content.examples, rows[at]);
    if (!(probability >= 0 && weight > 0)) continue;
    Bin& bin = bins[std::min(static_cast<std::size_t>(probability * kBins), kBins - 1)];
    ++bin.rows;
    bin.weight += weight;
    bin.claimed += weight * probability;
    bin.right += claim == class_of(content.examples, rows[at]) ? weight : 0;
  }
  Series measured{"Measured", kBlue, Mark::joined_dots};
  double gap = 0;
  double total = 0;
  for (const Bin& bin : bins) {
    gap += std::abs(bin.claimed - bin.right);
    total += bin.weight;
    if (bin.rows >= kFewestRows)
      measured.points.push_back({bin.claimed / bin.weight, bin.right / bin.weight});
  }
  if (measured.points.empty()) return "";
  return card(
      {"calibration", "Calibration",
       fmt::format("A dot below the diagonal is too sure, and one above it too modest. On average the "
                   "probabilities are off by <b>{:.1f}</b> points.{}",
                   100 * gap / total, first_repeat_only(content)),
       plot({{binary ? "Probability of " + name(classes[1]) : "Probability of the predicted class", {}, true},
             {"How often it is the true class", {}, true},
             {{"Perfect", kGrey, Mark::dashes, {{0, 0}, {1, 1}}}, measured}})});
}

}  // namespace tussock::page

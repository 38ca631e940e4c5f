// What the page opens and closes with: the scores, how they were had, the notes, and the command.
#include <fmt/format.h>

#include <set>

#include "../survey/parts.h"
#include "sections.h"

namespace tussock::page {
namespace {

constexpr std::size_t kOpenNotes = 6;
constexpr std::size_t kMostNotes = 60;
constexpr std::size_t kLongestNote = 500;

Html score_tiles(const Evaluation& evaluation) {
  const bool by_repeat = evaluation.repeats.size() > 1;
  const std::vector<Scores>& parts = by_repeat ? evaluation.repeats : evaluation.folds;
  const auto tile = [&](const char* key, const char* title, double Scores::* member, Html (*format)(double)) {
    Html range;
    if (parts.size() > 1) {
      const auto [lowest, highest] = std::ranges::minmax_element(parts, {}, member);
      range = fmt::format("<small>{} to {} by {}</small>", format((*lowest).*member),
                          format((*highest).*member), by_repeat ? "repeat" : "fold");
    }
    return fmt::format(R"(<div>{}<b id="{}">{}</b>{}</div>)", title, key, format(evaluation.scores.*member),
                       range);
  };
  if (evaluation.scores.ranked) {
    return tile("ndcg@10", "NDCG@10", &Scores::ndcg, number) +
           tile("map@10", "MAP@10", &Scores::mean_average_precision, number);
  }
  if (evaluation.classes.empty()) {
    return tile("rmse", "Root mean squared error", &Scores::rmse, number) +
           tile("mae", "Mean absolute error", &Scores::mae, number) + tile("r2", "R²", &Scores::r2, number);
  }
  return tile("accuracy", "Accuracy", &Scores::accuracy, percent) +
         tile("balanced_accuracy", "Balanced accuracy", &Scores::balanced_accuracy, percent) +
         tile("macro_f1", "Macro F1", &Scores::macro_f1, percent) +
         tile("log_loss", "Log loss", &Scores::log_loss, number);
}

Html describe_units(const Split& split) {
  if (split.kind == Split::Kind::recording) return "Whole recordings were held out together.";
  if (split.kind == Split::Kind::group)
    return fmt::format("Rows with one value of “{}” were held out together.", name(split.column));
  if (split.kind == Split::Kind::random) return "They were split at random.";
  return fmt::format("Blocks of {:g} s were held out together, so a new recording may score lower.",
                     split.block);
}

Html describe_split(const PageContent& content) {
  const Evaluation& evaluation = content.evaluation;
  const Html rows = fmt::format("{} {}", number(static_cast<double>(evaluation.rows)), row_noun(content));
  if (evaluation.folds.empty()) return fmt::format("<b>One model, scored on {}.</b>", rows);
  const FoldOptions& options = evaluation.fold_options;
  return fmt::format("<b>{} {}{}.</b> {}",
                     options.test_size > 0
                         ? fmt::format("Scored on {:.3g}% held out of", 100 * options.test_size)
                         : fmt::format("{}-fold cross-validation of", options.folds),
                     rows, options.repeats > 1 ? fmt::format(", repeated {} times", options.repeats) : "",
                     describe_units(content.examples.split));
}

Html describe_chance(const Scores& scores) {
  double total = 0;
  double commonest = 0;
  for (const ClassScores& entry : scores.per_class) {
    total += entry.support;
    commonest = std::max(commonest, entry.support);
  }
  if (!(total > 0)) return "";
  return fmt::format("Always naming the commonest class would be {} accurate.", percent(commonest / total));
}

/// The learner, and the parameters that are not its defaults.
Html describe_parameters(const Params& params) {
  const ParameterList defaults = list_parameters({.learner = params.learner});
  Html text = params.learner == Learner::boost ? "Gradient boosting" : "Random forest";
  for (const auto& entry : list_parameters(params)) {
    if (std::ranges::count(defaults, entry) == 0)
      text += fmt::format(", {} {}", entry.first, name(entry.second));
  }
  return text + (text.find(',') == Html::npos ? " with its defaults." : "; otherwise the defaults.");
}

/// The readers of signals note their faults by themselves.
std::vector<std::string> gather_notes(const PageContent& content) {
  if (content.plan == nullptr || content.examples.recipe) return content.notes;
  std::vector<std::string> notes = survey::feature_findings(training_examples(content).rows);
  notes.insert(notes.end(), content.notes.begin(), content.notes.end());
  return notes;
}

}  // namespace

Html summary(const PageContent& content) {
  return fmt::format("<div class=\"tiles\">{}</div>\n<p id=\"split\">{} {} {}</p>\n",
                     score_tiles(content.evaluation), describe_split(content), escape(content.remark),
                     describe_chance(content.evaluation.scores));
}

Html notes_section(const PageContent& content) {
  const std::vector<std::string> notes = gather_notes(content);
  std::set<std::string_view> seen;
  std::vector<Html> items;
  for (const std::string& note : notes) {
    if (seen.insert(note).second && items.size() < kMostNotes)
      items.push_back("<li>" + escape(shorten(note, kLongestNote)) + "</li>");
  }
  if (items.empty()) return "";
  if (seen.size() > items.size())
    items.push_back(fmt::format("<li>The command printed {} more.</li>", seen.size() - items.size()));
  const std::size_t open = std::min(items.size(), kOpenNotes);
  Html body = fmt::format("<ul>{}</ul>", fmt::join(std::span(items).first(open), ""));
  if (items.size() > open) {
    body += fmt::format("<details><summary>{} more</summary><ul>{}</ul></details>", seen.size() - open,
                        fmt::join(std::span(items).subspan(open), ""));
  }
  return card({"notes", "Notes on the data", "", body});
}

Html command_section(const PageContent& content) {
  if (content.command.empty()) return "";
  Html caption = content.plan != nullptr ? describe_parameters(content.plan->params) : "";
  if (const std::optional<FittedRecipe>& recipe = content.examples.recipe) {
    caption += fmt::format(" Recipe {}, with windows {}.", escape(recipe->name),
                           escape(shorten(describe_windows(*recipe), kLongestNote)));
  }
  return card({"command", "To reproduce this", caption, shell_line(content.command)});
}

}  // namespace tussock::page

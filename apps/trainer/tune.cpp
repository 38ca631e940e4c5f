#include <fmt/format.h>

#include "fail.h"
#include "output.h"
#include "report.h"
#include "terminal.h"

namespace tussock::trainer {
namespace {

TextTable finalists_table(const Tuning& tuning) {
  TextTable table{
      "The search's best",
      "Scored on the search's own folds, which flatters them. The winner was then given a lower rate "
      "or more trees, as far as time allowed.",
      {{"settings", tuning.metric}}};
  for (const auto& [settings, score] : tuning.finalists) {
    std::string text;
    for (const auto& [name, value] : settings)
      text += fmt::format("{}{} {}", text.empty() ? "" : ", ", name, value);
    table.rows.push_back({text.empty() ? "the defaults" : text, fmt::format("{:.5g}", score)});
  }
  return table;
}

void write_tuning_report(const Request& request, const Tuning& tuning) {
  TextTable settings{
      "Settings", fmt::format("As written to {}.", request.saved_config), {{"setting", "value"}}};
  for (const auto& [name, value] : tuning.settings) settings.rows.push_back({name, value});
  write_report(
      request,
      {.evaluation = tuning.winner,
       .examples = tuning.held_out,
       .plan = &tuning.plan,
       .model = &tuning.model,
       .training = &tuning.searched,
       .remark = fmt::format("They were held out (split: {}) before the search of {} candidates began. The "
                             "saved model was then trained on all of the data.",
                             tuning.winner.split, tuning.trials),
       .tables = {{"Against the defaults", "", comparison_rows(tuning)}, settings, finalists_table(tuning)}});
}

}  // namespace

void run_tune(const Request& given) {
  Request request = given;
  if (request.saved_config.empty())
    request.saved_config = std::filesystem::path(request.output).replace_extension(".config.json");
  if (!request.eval_sets.empty())
    fail_usage("tune holds out its own rows, so it takes no --eval-set; see --split");
  check_fold_options(request.folds);
  check_output(request);
  const Training training = load_training(request);

  TuneOptions options = request.tuning;
  options.test_size = request.folds.test_size;
  options.diagnose = !request.report.empty();
  options.notes = print_note;
  // A split may move or drop windows, and `train` has none.
  std::optional<Examples> unsplit;
  if (training.examples.recipe && request.split.kind != Split::Kind::automatic)
    options.final_examples =
        &unsplit.emplace(load_training_examples(request.data, data_options(request, training.plan)));
  const Tuning tuning = [&] {
    ProgressBar bar("tuning");
    options.on_progress = std::ref(bar);
    return tune(training.examples, request.choices, options);
  }();
  save_model(tuning.model, request.output);
  ParameterList settings = tuning.settings;
  settings.insert(settings.end(), request.data_settings.begin(), request.data_settings.end());
  if (!training.examples.recipe && request.split.kind == Split::Kind::group)
    settings.emplace_back("drop", request.split.column);
  write_text(request.saved_config, config_text(settings));
  write_tuning_report(request, tuning);
  if (request.json) return print_result(json_report(tuning));
  print_result(fmt::format(
      "{}\nWrote {}, trained on all {} rows, and {}, with which `tussock train --config` repeats it\n",
      text_report(tuning), request.output, (unsplit ? *unsplit : training.examples).rows.matrix().rows,
      request.saved_config));
}

}  // namespace tussock::trainer

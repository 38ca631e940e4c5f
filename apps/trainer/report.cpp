#include "report.h"

#include <fmt/format.h>

#include <algorithm>

#include "fail.h"
#include "output.h"
#include "terminal.h"
#include "tussock/quantiles.h"

namespace tussock::trainer {
namespace {

namespace fs = std::filesystem;

/// Its last part, even if it is written as `drives/` or `.`.
std::string short_name(const std::string& path) {
  const fs::path whole = fs::absolute(path).lexically_normal();
  return (whole.has_filename() ? whole : whole.parent_path()).filename();
}

std::optional<std::size_t> last_unseen_set(const Request& request) {
  for (std::size_t index = request.eval_sets.size(); index-- > 0;) {
    std::error_code not_files;
    if (!fs::equivalent(request.eval_sets[index], request.data, not_files)) return index;
  }
  return std::nullopt;
}

}  // namespace

std::string report_page(const Request& request, PageContent content) {
  if (content.title.empty()) content.title = short_name(request.data);
  content.notes = printed_notes();
  content.command = request.command_line;
  content.command.insert(content.command.begin(), "tussock");
  return html_page(content);
}

void write_report(const Request& request, const PageContent& content) {
  if (request.report.empty()) return;
  write_text(request.report, report_page(request, content));
  print_message("note", ("wrote the report to " + request.report).c_str());
}

Evaluation cross_validate_training(const Request& request, const Training& training) {
  FoldOptions folds = request.folds;
  folds.diagnose = !request.report.empty();
  ProgressBar bar("evaluating");
  return cross_validate(training.examples, training.plan, folds, training.fit_options(std::ref(bar)));
}

void check_training_report(const Request& request, const Training& training) {
  if (request.report.empty()) return;
  const Params& params = training.plan.params;
  if (params.objective == Objective::quantile && parse_quantiles(params.quantile_alpha).size() > 1)
    fail_usage("--report scores one prediction for each target, so it takes one --quantile-alpha");
  if (last_unseen_set(request)) return;
  if (training.start) {
    fail_usage(
        "with --start-from, --report needs an --eval-set, since that model may have seen any of the training "
        "data");
  }
  if (std::ranges::all_of(training.examples.units, [](std::uint32_t unit) { return unit == 0; }))
    fail_data(
        "the data is a single recording or group, so --report has nothing to hold out; add --eval-set DATA");
}

void write_training_report(const Request& request, const Training& training, const Model& model) try {
  if (request.report.empty()) return;
  const std::optional<std::size_t> set = last_unseen_set(request);
  if (!set) {
    print_message(
        "note",
        "the model is saved; with no separate --eval-set, the report's scores come from cross-validation");
    return write_report(request, {.evaluation = cross_validate_training(request, training),
                                  .examples = training.examples,
                                  .plan = &training.plan,
                                  .model = &model,
                                  .remark = "The saved model was trained on all of the data, so the scores "
                                            "are of models trained in the same way on part of it."});
  }
  const Examples& examples = training.validation[*set];
  const bool chose_rounds =
      training.plan.params.early_stopping_rounds > 0 && *set + 1 == request.eval_sets.size();
  write_report(
      request,
      {.evaluation = diagnose_model(model, examples, training.plan, &training.examples),
       .examples = examples,
       .plan = &training.plan,
       .model = &model,
       .training = &training.examples,
       .remark = fmt::format(
           "They are the validation set {}, given apart from the training data.{}", request.eval_sets[*set],
           chose_rounds ? " It also chose when to stop, which flatters the scores a little." : "")});
} catch (const Error& error) {
  throw Error(error.kind(), fmt::format("the model is saved as {}, but there is no report: {}",
                                        request.output, error.what()));
}

}  // namespace tussock::trainer

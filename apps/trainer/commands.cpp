#include "commands.h"

#include <fmt/format.h>

#include <functional>
#include <map>

#include "fail.h"
#include "output.h"
#include "parallel/processes.h"
#include "report.h"
#include "terminal.h"
#include "training.h"
#include "tussock/csv_output.h"
#include "tussock/explain.h"

namespace tussock::trainer {
namespace {

Evaluation cross_validate_data(const Request& request) {
  check_fold_options(request.folds);
  const Training training = prepare_training(request);
  if (!request.eval_sets.empty() && training.plan.params.early_stopping_rounds == 0) {
    fail_usage("in cross-validation --eval-set does nothing without --early-stopping-rounds");
  }
  Evaluation evaluation = cross_validate_training(request, training);
  write_report(request, {evaluation, training.examples, &training.plan});
  return evaluation;
}

/// A saved model, and the data to apply it to.
struct Application {
  TrainingPlan plan;
  Model model;
  Examples examples;
};

Application prepare_application(const Request& request, Labels labels) {
  const TrainingPlan plan = make_plan(nullptr, request.choices);
  Model model = Model::load(request.model);
  if (!request.rounds.empty()) model = model.rounds(request.rounds.front(), request.rounds.back());
  if (model.recipe().empty() && request.locate)
    fail_usage("--locate is for signals, but the model is of a table");
  if (!model.recipe().empty() && !request.data_options.roles.drop.empty()) {
    fail_usage("--drop does nothing: the model names its own channels");
  }
  return {plan, model,
          load_examples_for(inputs_of(model), request.data, data_options(request, plan), labels, print_note)};
}

Evaluation score_saved_model(const Request& request) {
  const auto [plan, model, examples] = prepare_application(request, Labels::required);
  if (request.report.empty()) return evaluate_model(model, examples, plan);
  Evaluation evaluation = diagnose_model(model, examples, plan);
  write_report(request,
               {.evaluation = evaluation,
                .examples = examples,
                .model = &model,
                .remark = fmt::format(
                    "It is {}, trained earlier: these are held-out scores only if it never saw this data.",
                    request.model)});
  return evaluation;
}

void print_permutation_importance(const Request& request) {
  const Application applied = prepare_application(request, Labels::required);
  const Params& params = applied.plan.params;
  if (applied.plan.backend) fail_usage("--permutation-importance runs on the CPU; leave out --device");
  const std::vector<double> rises =
      permutation_importances(applied.model, applied.examples.rows.dataset(), {.threads = params.threads});
  write_csv({}, [&](CsvWriter& csv) { write_importances(csv, rises, applied.model.schema()); });
}

void write_explanation(const Request& request, const Application& applied) {
  if (applied.plan.backend) fail_usage("--shap and --leaves run on the CPU; leave out --device");
  if (!applied.examples.rows.base_margins.empty())
    fail_usage("--base-margin does nothing with --shap or --leaves");
  if (applied.model.ensembles().size() > 1) fail_usage("--shap and --leaves are for a model of one ensemble");
  const MatrixView rows = applied.examples.rows.matrix();
  const int threads = applied.plan.params.threads;
  write_csv(request.output, [&](CsvWriter& csv) {
    request.shap ? write_shap_values(csv, shap_values(applied.model, rows, threads), applied.model.schema())
                 : write_leaves(csv, applied.model.leaves(rows, {.threads = threads}), rows.rows);
  });
}

std::string score_line(const std::string& name, const Evaluation& evaluation) {
  const Scores& scores = evaluation.scores;
  if (scores.ranked)
    return fmt::format("{}: NDCG@10 {:.4f}, MAP@10 {:.4f}\n", name, scores.ndcg,
                       scores.mean_average_precision);
  if (evaluation.classes.empty())
    return fmt::format("{}: rmse {:.6g}, mae {:.6g}\n", name, scores.rmse, scores.mae);
  return fmt::format("{}: accuracy {:.4f}, log loss {:.4f}\n", name, scores.accuracy, scores.log_loss);
}

struct MetricHistory {
  std::string name = {};
  std::map<std::size_t, std::vector<double>> by_round = {};  ///< A value for each validation set.
};

void report_validation(const Request& request, const Training& training, const Model& model,
                       const MetricHistory& history) {
  const std::size_t earlier = training.start ? training.start->ensembles().front().rounds() : 0;
  const auto kept = history.by_round.find(model.ensembles().front().rounds() - earlier);
  for (std::size_t index = 0; index < request.eval_sets.size(); ++index) {
    const Examples& set = training.validation[index];
    // A process among several has only its own rows of the set, but knows the metric over all.
    const bool scorable = training.plan.collective == nullptr && can_score(model, set);
    if (scorable)
      print_result(score_line(request.eval_sets[index], evaluate_model(model, set, training.plan)));
    const bool wanted = !scorable || training.plan.params.eval_metric != Metric::automatic;
    if (wanted && kept != history.by_round.end() && index < kept->second.size())
      print_result(
          fmt::format("{}: {} {:.6g}\n", request.eval_sets[index], history.name, kept->second[index]));
  }
}

void report_out_of_bag(const Request& request, const Training& training, const Matrix& predictions) {
  const Examples& examples = training.examples;
  if (examples.recipe || !examples.rows.group.empty() || training.plan.balance == Balance::smote) {
    print_note(
        "out-of-bag scores are too high here, since overlapping windows or SMOTE's rows resemble those left "
        "out; use evaluate");
  }
  if (!request.oob_predictions.empty()) {
    write_csv(request.oob_predictions, [&](CsvWriter& csv) {
      write_predictions(csv, predictions, examples.rows.schema, examples, false);
    });
  }
  if (!request.oob) return;
  const Evaluation evaluation = evaluate_out_of_bag(examples, predictions);
  print_result(score_line(fmt::format("Out of bag, {} rows", evaluation.rows), evaluation));
}

}  // namespace

void run_train(const Request& request) {
  const Processes processes(request.choices.collective);
  if (processes.rank() == 0) check_output(request);
  Training training = prepare_training(request);
  const bool wants_out_of_bag = request.oob || !request.oob_predictions.empty();
  if (wants_out_of_bag && training.plan.params.learner != Learner::forest)
    fail_usage("--oob and --oob-predictions are for --learner forest");
  check_training_report(request, training);
  Matrix out_of_bag;
  int rounds_run = 0;
  MetricHistory history;
  const Model model = [&] {
    ProgressBar bar("training");
    FitOptions options = training.fit_options([&](const Progress& progress) {
      rounds_run = progress.done;
      history.name = progress.metric;
      history.by_round[progress.done].assign(progress.validation.begin(), progress.validation.end());
      return bar(progress);
    });
    if (wants_out_of_bag) options.out_of_bag = &out_of_bag;
    if (request.report.empty() && !training.examples.recipe)
      options.on_binned = [&] { training.examples.rows.features.values = std::vector<float>(); };
    options.checkpoint = request.checkpoint;
    options.checkpoint_seconds = request.checkpoint_seconds;
    return fit(training.examples, training.plan, options);
  }();
  const std::size_t rows = processes.sum(training.examples.rows.matrix().rows);
  if (processes.rank() == 0) save_model(model, request.output);

  if (rounds_run > 0 && rounds_run < training.plan.params.n_estimators &&
      training.plan.params.early_stopping_rounds > 0) {
    print_note(
        fmt::format("stopped early after {} rounds; the model holds those up to the best", rounds_run));
  }
  write_training_report(request, training, model);
  std::size_t trees = 0;
  for (const Ensemble& ensemble : model.ensembles()) trees += ensemble.trees.size();
  print_result(fmt::format("Wrote {}: {} trees, trained on {} rows of {} features\n", request.output, trees,
                           rows, training.examples.rows.matrix().columns));
  report_validation(request, training, model, history);
  if (wants_out_of_bag) report_out_of_bag(request, training, out_of_bag);
}

void run_evaluate(const Request& request) {
  if (request.permutation_importance) return print_permutation_importance(request);
  check_output(request);
  const Evaluation evaluation =
      request.model.empty() ? cross_validate_data(request) : score_saved_model(request);
  print_result(request.json ? json_report(evaluation) : text_report(evaluation));
}

void run_predict(const Request& request) {
  check_output(request);
  const Application applied = prepare_application(request, Labels::ignored);
  if (request.shap || request.leaves) return write_explanation(request, applied);
  const Matrix predictions = predict(applied.model, applied.examples, applied.plan);
  write_csv(request.output, [&](CsvWriter& csv) {
    write_predictions(csv, predictions, applied.model.schema(), applied.examples, request.locate);
  });
}

void run_features(const Request& request) {
  check_output(request);
  const DataOptions options = data_options(request, make_plan(nullptr, request.choices));
  const Examples examples = load_signal_examples(request.data, options, {}, print_note);
  announce(examples, options);
  write_csv(request.output, [&](CsvWriter& csv) { write_features(csv, examples); });
}

void run_smote(const Request& request) {
  check_output(request);
  TrainingChoices choices = request.choices;
  choices.balance = Balance::smote;
  const TrainingPlan plan = make_plan(nullptr, choices);
  const DataOptions options = data_options(request, plan);
  const TableFile file(request.data, options.table);
  const TableData data = read_training_data(file, options.roles, plan.params.objective, print_note);
  const SyntheticRows synthetic = smote(data.features, data.labels, data.schema, plan.smote, print_note);
  write_csv(request.output,
            [&](CsvWriter& csv) { write_balanced_table(csv, file, options.roles, data, synthetic); });
  print_note(
      fmt::format("added {} synthetic rows to {}; to score a model use evaluate --balance smote on the "
                  "original, since a split of this table would leak",
                  synthetic.features.rows, data.features.rows));
}

}  // namespace tussock::trainer

#include "tussock/evaluate.h"

#include <algorithm>
#include <cmath>
#include <mutex>
#include <numeric>
#include <set>

#include "core/random.h"
#include "fail.h"
#include "page/diagnose.h"
#include "parallel/parallel.h"
#include "slices.h"

namespace tussock {
namespace {

constexpr int kDefaultFolds = 5;
constexpr int kMostFolds = 10'000;
constexpr int kMostRepeats = 1000;
/// Keeps the draws of splits apart from those that the same seed gives trees and SMOTE.
constexpr std::uint64_t kSplitDraws = 0x73706c6974;
/// Beyond this many cells a fold keeps all threads busy by itself, and a copy for each would be costly.
constexpr std::size_t kMostCellsForParallelFolds = 10'000'000;

struct FoldResult {
  HeldOut held_out = {};
  std::vector<std::string> notes = {};
  std::optional<Diagnosis> diagnosis = {};
};

const char* unit_noun(const Split& split) {
  if (split.kind == Split::Kind::recording) return "recording";
  if (split.kind == Split::Kind::block) return "block";
  return split.kind == Split::Kind::group ? "group" : "row";
}

/// Names the classes that have one unit, and so are absent from training whenever they are scored.
void note_lone_classes(const Examples& examples, const NoteSink& notes) {
  const std::vector<std::string>& classes = examples.rows.schema.classes;
  if (classes.empty()) return;
  std::vector<std::set<std::uint32_t>> units(classes.size());
  for (std::size_t row = 0; row < examples.units.size(); ++row) {
    std::set<std::uint32_t>& seen = units[static_cast<std::size_t>(examples.rows.labels[row])];
    if (seen.size() < 2) seen.insert(examples.units[row]);
  }
  const bool blocks_would_help =
      examples.recipe && !examples.recipe->series && examples.split.kind != Split::Kind::block;
  for (std::size_t index = 0; index < classes.size(); ++index) {
    if (units[index].size() != 1) continue;
    notes(
        fmt::format("class \"{}\" has a single {}, so it is absent from training when that is held out: its "
                    "recall cannot be measured, and counts as 0{}",
                    classes[index], unit_noun(examples.split),
                    blocks_would_help ? "; record it again, or try --split block:5" : ""));
  }
}

int choose_fold_count(const Examples& examples, const FoldOptions& options, const NoteSink& notes) {
  const std::size_t units = examples.units.empty() ? 0 : *std::ranges::max_element(examples.units) + 1;
  const char* noun = unit_noun(examples.split);
  if (units < 2)
    fail_data("the data is a single {}, so nothing can be held out; choose another --split", noun);
  if (options.test_size > 0) return 1;
  if (static_cast<std::size_t>(options.folds) > units) {
    fail_usage("--folds {} is more than the {} {}s in the data", options.folds, units, noun);
  }
  if (options.folds > 0) return options.folds;
  if (units >= kDefaultFolds) return kDefaultFolds;
  notes(fmt::format("there are only {0} {1}s, so there are {0} folds", units, noun));
  return static_cast<int>(units);
}

/// `folds` holds the number that choose_fold_count() settled.
std::vector<std::uint32_t> deal_parts(const Examples& examples, const FoldOptions& folds, std::int64_t seed,
                                      std::size_t repeat) {
  const std::vector<double> shares =
      folds.test_size > 0 ? std::vector{folds.test_size, 1 - folds.test_size} : std::vector(folds.folds, 1.0);
  std::vector<std::uint32_t> parts =
      deal_units(examples.units, examples.rows.labels, examples.rows.schema.classes.size(), shares,
                 derive_key(derive_key(seed, kSplitDraws), repeat));
  if (std::set(parts.begin(), parts.end()).size() < shares.size())
    fail_data("there are too few {}s to hold out that share; change --test-size", unit_noun(examples.split));
  return parts;
}

FoldResult run_fold(const Examples& examples, std::span<const std::uint32_t> parts, std::uint32_t held_out,
                    const TrainingPlan& plan, FitOptions options, bool diagnoses) {
  std::vector<std::size_t> training;
  std::vector<std::size_t> testing;
  for (std::size_t row = 0; row < parts.size(); ++row)
    (parts[row] == held_out ? testing : training).push_back(row);
  FoldResult result;
  options.notes = [&](const std::string& note) { result.notes.push_back(note); };
  const Model model = fit_rows(examples, training, plan, options);
  result.held_out = {testing, predict_rows(model, examples, testing, plan)};
  if (diagnoses) result.diagnosis = diagnose(model, plan, {&examples, testing}, {&examples, training});
  return result;
}

std::vector<FoldResult> run_folds(const Examples& examples, TrainingPlan plan, const FoldOptions& folds,
                                  const FitOptions& options) {
  std::vector<std::vector<std::uint32_t>> parts(folds.repeats);
  for (std::size_t repeat = 0; repeat < parts.size(); ++repeat)
    parts[repeat] = deal_parts(examples, folds, plan.params.seed, repeat);

  const int jobs = folds.folds * folds.repeats;
  const int threads = resolve_threads(plan.params.threads);
  const bool side_by_side = trains_side_by_side(examples, plan, jobs);
  if (side_by_side) plan.params.threads = plan.smote.threads = 1;

  // Progress is told in hundredths of a fold, since folds times rounds may not fit in an int.
  constexpr int kStepsPerJob = 100;
  std::mutex progress_mutex;
  std::vector<int> steps(jobs);
  int steps_done = 0;
  std::vector<FoldResult> results(jobs);
  parallel_for(jobs, side_by_side ? threads : 1, [&](std::size_t job, int) {
    FitOptions fold_options{options.validation};
    const auto report = [&](const Progress& progress) {
      const std::lock_guard lock(progress_mutex);
      const int reached = progress.done * kStepsPerJob / progress.total;
      steps_done += reached - std::exchange(steps[job], reached);
      return options.on_progress({steps_done, jobs * kStepsPerJob});
    };
    if (options.on_progress) fold_options.on_progress = report;
    const std::size_t repeat = job / folds.folds;
    results[job] = run_fold(examples, parts[repeat], job % folds.folds, plan, fold_options,
                            folds.diagnose && repeat == 0);
  });
  return results;
}

HeldOut join_folds(std::span<const FoldResult> folds) {
  HeldOut all;
  for (const FoldResult& fold : folds) all.append(fold.held_out);
  return all;
}

Evaluation evaluate_once(const Examples& examples, HeldOut held_out) {
  Evaluation evaluation{.classes = examples.rows.schema.classes,
                        .rows = held_out.rows.size(),
                        .scores = score_held_out(examples, held_out)};
  add_slices(evaluation, examples, {&held_out, 1});
  evaluation.held_out = std::move(held_out);
  return evaluation;
}

void note_unscored_classes(const Evaluation& evaluation, const NoteSink& notes) {
  for (std::size_t index = 0; index < evaluation.classes.size(); ++index) {
    if (evaluation.scores.per_class[index].support > 0) continue;
    notes(
        fmt::format("nothing of class \"{}\" was held out, so it is not scored", evaluation.classes[index]));
  }
}

}  // namespace

void check_fold_options(const FoldOptions& options) {
  if (options.folds < 0 || options.folds == 1 || options.folds > kMostFolds) {
    fail_usage("--folds must be from 2 to {}, not {}", kMostFolds, options.folds);
  }
  if (options.repeats < 1 || options.repeats > kMostRepeats) {
    fail_usage("--repeats must be from 1 to {}, not {}", kMostRepeats, options.repeats);
  }
  if (!(options.test_size >= 0 && options.test_size < 1)) {
    fail_usage("--test-size must be between 0 and 1, not {}", options.test_size);
  }
  if (options.test_size > 0 && options.folds > 0) {
    fail_usage("--test-size holds data out once and --folds holds out each part in turn; pass only one");
  }
}

bool trains_side_by_side(const Examples& examples, const TrainingPlan& plan, int fits) {
  return !plan.backend && fits > 1 && 2 * fits > resolve_threads(plan.params.threads) &&
         examples.rows.matrix().entry_count() <= kMostCellsForParallelFolds;
}

std::vector<std::uint32_t> deal_rows(const Examples& examples, const FoldOptions& folds, std::int64_t seed,
                                     std::size_t repeat) {
  check_fold_options(folds);
  FoldOptions settled = folds;
  settled.folds = choose_fold_count(examples, folds, [](const std::string&) {});
  return deal_parts(examples, settled, seed, repeat);
}

Evaluation cross_validate(const Examples& examples, const TrainingPlan& plan, const FoldOptions& folds,
                          const FitOptions& options) {
  check_fold_options(folds);
  std::set<std::string> said;
  const NoteSink notes = [&](const std::string& note) {
    if (options.notes && said.insert(note).second) options.notes(note);
  };
  Evaluation evaluation{examples.rows.schema.classes, split_name(examples.split), folds,
                        examples.rows.features.rows};
  const int fold_count = evaluation.fold_options.folds = choose_fold_count(examples, folds, notes);
  if (examples.split.kind == Split::Kind::random && (examples.recipe || !examples.rows.group.empty())) {
    notes(
        "--split random leaks: windows of one recording land on both sides, so the score is far above what "
        "a new recording will get");
  }
  note_lone_classes(examples, notes);

  const std::vector<FoldResult> results = run_folds(examples, plan, evaluation.fold_options, options);
  for (const FoldResult& result : results) {
    for (const std::string& note : result.notes) notes("in a training fold: " + note);
    evaluation.folds.push_back(score_held_out(examples, result.held_out));
    if (const auto& diagnosis = result.diagnosis) evaluation.diagnoses.push_back(*diagnosis);
  }
  std::vector<HeldOut> repeats;
  for (std::size_t first = 0; first < results.size(); first += fold_count) {
    repeats.push_back(join_folds(std::span(results).subspan(first, fold_count)));
    evaluation.repeats.push_back(score_held_out(examples, repeats.back()));
  }
  add_slices(evaluation, examples, repeats);
  evaluation.held_out = std::move(repeats.front());
  evaluation.scores = combine_scores(evaluation.repeats);
  note_unscored_classes(evaluation, notes);
  return evaluation;
}

bool can_score(const Model& model, const Examples& examples) {
  return fits_labels(examples, model.prediction_width());
}

Evaluation evaluate_model(const Model& model, const Examples& examples, const TrainingPlan& plan) {
  HeldOut all{std::vector<std::size_t>(examples.rows.features.rows), predict(model, examples, plan)};
  std::iota(all.rows.begin(), all.rows.end(), 0);
  Evaluation evaluation = evaluate_once(examples, std::move(all));
  evaluation.classes = model.schema().classes;
  return evaluation;
}

Evaluation diagnose_model(const Model& model, const Examples& examples, const TrainingPlan& plan,
                          const Examples* training) {
  Evaluation evaluation = evaluate_model(model, examples, plan);
  std::vector<std::size_t> trained(training != nullptr ? training->rows.features.rows : 0);
  std::iota(trained.begin(), trained.end(), 0);
  evaluation.diagnoses = {diagnose(model, plan, {&examples, evaluation.held_out.rows}, {training, trained})};
  return evaluation;
}

Evaluation evaluate_out_of_bag(const Examples& examples, const Matrix& predictions) {
  HeldOut held_out;
  for (std::size_t row = 0; row < predictions.rows; ++row) {
    if (!std::isnan(predictions(row, 0))) held_out.append(row, predictions.row(row));
  }
  if (held_out.rows.empty())
    fail_data("every tree drew every row, so none is out of bag; raise --n-estimators");
  return evaluate_once(examples, std::move(held_out));
}

}  // namespace tussock

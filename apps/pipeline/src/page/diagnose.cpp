#include "diagnose.h"

#include <algorithm>

#include "../slices.h"
#include "core/random.h"
#include "tussock/explain.h"

namespace tussock {
namespace {

constexpr std::size_t kCurveRows = 10'000;
constexpr std::size_t kCurvePoints = 20;
constexpr std::uint64_t kSampleDraws = 0x6375727665;

/// About kCurveRows of the rows, in whole queries if they are ranked.
std::vector<std::size_t> sample_rows(RowsOf all) {
  const std::size_t one_in = all.rows.size() / kCurveRows + 1;
  std::vector<std::size_t> sample;
  for (const std::size_t row : all.rows) {
    const auto unit_of = [&](std::size_t at) {
      return all.examples->ranked ? all.examples->rows.groups.codes[at] : static_cast<std::uint32_t>(at);
    };
    if (unit_of(row) == unit_of(all.rows.front()) || random_bits(kSampleDraws, unit_of(row)) % one_in == 0)
      sample.push_back(row);
  }
  return sample;
}

/// A few trees give many classes no chance at all, so a forest's log loss would mostly show its clipping.
std::pair<const char*, double> curve_metric(const Scores& scores, bool of_forest) {
  if (scores.ranked) return {"NDCG@10", scores.ndcg};
  if (scores.per_class.empty()) return {"RMSE", scores.rmse};
  if (of_forest) return {"error rate", 1 - scores.accuracy};
  return {"log loss", scores.log_loss};
}

LearningCurve trace_learning(const Model& model, const TrainingPlan& plan, RowsOf held_out, RowsOf training) {
  LearningCurve curve{.of_forest = model.ensembles().front().link == Link::average};
  const auto measure = [&](const Model& early, const Examples& examples,
                           const std::vector<std::size_t>& rows) {
    const Scores scores = score_held_out(examples, {rows, predict_rows(early, examples, rows, plan)});
    const auto [metric, value] = curve_metric(scores, curve.of_forest);
    curve.metric = metric;
    return value;
  };
  const std::vector<std::size_t> held_out_sample = sample_rows(held_out);
  const std::vector<std::size_t> training_sample = sample_rows(training);
  const std::size_t rounds = std::ranges::min_element(model.ensembles(), {}, &Ensemble::rounds)->rounds();
  std::size_t last = 0;
  for (std::size_t point = 1; point <= kCurvePoints; ++point) {
    // The points lie closest where the curve bends most, at its start.
    const std::size_t end = std::max(last + 1, rounds * point * point / (kCurvePoints * kCurvePoints));
    if (end > rounds) break;
    last = end;
    const Model early = end == rounds ? model : model.rounds(0, end);
    curve.rounds.push_back(static_cast<double>(end));
    curve.held_out.push_back(measure(early, *held_out.examples, held_out_sample));
    if (!training.rows.empty()) curve.training.push_back(measure(early, *training.examples, training_sample));
  }
  return curve;
}

}  // namespace

Diagnosis diagnose(const Model& model, const TrainingPlan& plan, RowsOf held_out, RowsOf training) {
  Diagnosis diagnosis{trace_learning(model, plan, held_out, training), feature_importances(model)};
  if (model.recipe().empty() || model.ensembles().size() < 2) return diagnosis;
  const std::vector<std::size_t> rows(held_out.rows.begin(), held_out.rows.end());
  const TableData features = held_out.examples->rows.take(rows);
  diagnosis.full = {rows, predict(model, features, plan, 0)};
  diagnosis.partial = {rows, predict(model, features, plan, 1)};
  diagnosis.critical_speed = recipe_of(model).critical_speed;
  return diagnosis;
}

}  // namespace tussock

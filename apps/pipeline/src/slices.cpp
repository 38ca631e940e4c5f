#include "slices.h"

#include <fmt/core.h>

#include <algorithm>
#include <cmath>
#include <map>

#include "fail.h"
#include "tussock/metrics.h"

namespace tussock {
namespace {

/// Scores the rows of each key. Rows that no repeat held out do not count.
template <class KeyOf, class Describe>
std::vector<Slice> slice_by(const Examples& examples, std::span<const HeldOut> repeats, const KeyOf& key_of,
                            const Describe& describe) {
  using Key = decltype(key_of(0));
  std::map<Key, std::vector<Scores>> scores;
  for (const HeldOut& repeat : repeats) {
    std::map<Key, HeldOut> parts;
    for (std::size_t at = 0; at < repeat.rows.size(); ++at) {
      parts[key_of(repeat.rows[at])].append(repeat.rows[at], repeat.predictions.row(at));
    }
    for (const auto& [key, part] : parts) scores[key].push_back(score_held_out(examples, part));
  }
  std::vector<Slice> slices;
  for (const auto& [key, each] : scores) {
    const auto [lowest, highest] = std::ranges::minmax_element(each, {}, &Scores::accuracy);
    Slice slice = describe(key);
    slice.lowest_accuracy = lowest->accuracy;
    slice.highest_accuracy = highest->accuracy;
    const Scores combined = combine_scores(each);
    slice.accuracy = combined.accuracy;
    slice.balanced_accuracy = combined.balanced_accuracy;
    for (const ClassScores& entry : combined.per_class) slice.support += entry.support;
    slices.push_back(slice);
  }
  return slices;
}

}  // namespace

/// Bands are centred on round speeds, since those are what robots are told to drive at.
std::vector<Slice> slice_by_speed(const Examples& examples, std::span<const HeldOut> repeats) {
  constexpr double kMostBands = 8;
  constexpr double kUsualShare = 0.99;
  std::vector<float> speeds(examples.windows.size());
  std::ranges::transform(examples.windows, speeds.begin(), &WindowPlace::speed);
  std::ranges::sort(speeds);
  const double top = speeds[static_cast<std::size_t>(kUsualShare * static_cast<double>(speeds.size()))];
  if (!(top > 0)) return {};
  const double decade = std::pow(10, std::floor(std::log10(top / kMostBands)));
  double width = 10 * decade;
  for (const double factor : {5, 2, 1}) {
    if (factor * decade * kMostBands >= top) width = factor * decade;
  }
  const double last = std::round(top / width);
  return slice_by(
      examples, repeats,
      [&](std::size_t row) { return std::min(std::round(examples.windows[row].speed / width), last); },
      [&](double band) {
        const double from = std::max(band - 0.5, 0.0) * width;
        return Slice{.name = band == last ? fmt::format("{:g} and up", from)
                                          : fmt::format("{:g} to {:g}", from, (band + 0.5) * width),
                     .speed = band * width};
      });
}

bool fits_labels(const Examples& examples, std::size_t width) {
  return !examples.rows.schema.classes.empty() || width == examples.rows.dataset().targets();
}

Scores score_held_out(const Examples& examples, const HeldOut& held_out) {
  const TableData& data = examples.rows;
  const Matrix& predictions = held_out.predictions;
  const std::size_t targets = data.dataset().targets();
  const std::vector<float> labels = take_values(data.labels, held_out.rows, targets);
  const std::vector<float> weights = take_values(data.weights, held_out.rows);
  if (!data.schema.classes.empty()) return score(predictions, labels, weights);
  if (!fits_labels(examples, predictions.columns)) {
    fail_usage(
        "the model has {} targets or quantiles, but {} can be scored; name further targets with "
        "--more-labels",
        predictions.columns, targets);
  }
  std::vector<Scores> by_target;
  for (std::size_t k = 0; k < targets; ++k) {
    Matrix columns[] = {{predictions.rows, 1}, {predictions.rows, 1}};
    copy_rows(MatrixView(predictions).slice_columns(k, 1), columns[0].values.data());
    copy_rows({labels.data() + k, predictions.rows, 1, targets}, columns[1].values.data());
    by_target.push_back(score(columns[0], columns[1].values, weights));
  }
  Scores scores = combine_scores(by_target);
  scores.ranked = examples.ranked;
  if (!examples.ranked) return scores;
  const std::vector<std::uint32_t> queries = take_codes(data.groups.codes, held_out.rows);
  scores.ndcg = ndcg({predictions.values, labels, queries, weights}, kRankedRows);
  scores.mean_average_precision =
      mean_average_precision({predictions.values, labels, queries, weights}, kRankedRows);
  return scores;
}

std::vector<Slice> worst_recordings(const Evaluation& evaluation, std::size_t most) {
  std::vector<Slice> worst = evaluation.recordings;
  std::ranges::stable_sort(worst, {}, &Slice::accuracy);
  worst.resize(std::min(worst.size(), most));
  return worst;
}

std::pair<double, double> recall_range(const Evaluation& evaluation, std::size_t index) {
  const auto recall = [&](const Scores& scores) { return scores.per_class[index].recall; };
  const auto [lowest, highest] = std::ranges::minmax_element(evaluation.repeats, {}, recall);
  return {recall(*lowest), recall(*highest)};
}

void add_slices(Evaluation& evaluation, const Examples& examples, std::span<const HeldOut> repeats) {
  if (!examples.recipe) return;
  const auto recording_of = [&](std::size_t row) {
    return std::string_view(examples.recordings[examples.windows[row].recording]);
  };
  evaluation.recordings = slice_by(examples, repeats, recording_of,
                                   [](std::string_view name) { return Slice{std::string(name)}; });
  if (!examples.recipe->layout.channels_with(Role::speed).empty())
    evaluation.speed_bands = slice_by_speed(examples, repeats);
}

}  // namespace tussock

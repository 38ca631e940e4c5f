#include "tussock/scores.h"

#include <algorithm>
#include <cmath>
#include <limits>

namespace tussock {
namespace {

double ratio(double part, double whole) { return whole > 0 ? part / whole : 0; }

double weight_of(std::span<const float> weights, std::size_t row) {
  return weights.empty() ? 1 : weights[row];
}

Scores score_classes(const Matrix& probabilities, std::span<const float> labels,
                     std::span<const float> weights) {
  constexpr double kLeastProbability = std::numeric_limits<double>::epsilon();
  const std::size_t classes = probabilities.columns;
  Scores scores{.per_class = std::vector<ClassScores>(classes),
                .confusion = std::vector(classes, std::vector<double>(classes))};
  std::vector<double> predicted(classes);
  double total = 0;
  for (std::size_t row = 0; row < labels.size(); ++row) {
    const auto truth = static_cast<std::size_t>(labels[row]);
    const std::size_t choice = likeliest_class(probabilities.row(row));
    const double weight = weight_of(weights, row);
    scores.confusion[truth][choice] += weight;
    scores.per_class[truth].support += weight;
    predicted[choice] += weight;
    total += weight;
    scores.log_loss -= weight * std::log(std::max<double>(probabilities(row, truth), kLeastProbability));
  }

  double with_rows = 0;
  double with_rows_or_predictions = 0;
  for (std::size_t index = 0; index < classes; ++index) {
    ClassScores& entry = scores.per_class[index];
    const double right = scores.confusion[index][index];
    entry.precision = ratio(right, predicted[index]);
    entry.recall = ratio(right, entry.support);
    entry.f1 = ratio(2 * right, predicted[index] + entry.support);
    scores.accuracy += right;
    scores.balanced_accuracy += entry.recall;
    scores.macro_f1 += entry.f1;
    with_rows += entry.support > 0;
    with_rows_or_predictions += entry.support + predicted[index] > 0;
  }
  scores.accuracy = ratio(scores.accuracy, total);
  scores.balanced_accuracy = ratio(scores.balanced_accuracy, with_rows);
  scores.macro_f1 = ratio(scores.macro_f1, with_rows_or_predictions);
  scores.log_loss = ratio(scores.log_loss, total);
  return scores;
}

Scores score_amounts(std::span<const float> predictions, std::span<const float> targets,
                     std::span<const float> weights) {
  const auto mean_of = [&](const auto& term) {
    double sum = 0;
    double total = 0;
    for (std::size_t row = 0; row < targets.size(); ++row) {
      sum += weight_of(weights, row) * term(double{targets[row]}, double{predictions[row]});
      total += weight_of(weights, row);
    }
    return ratio(sum, total);
  };
  const double mean = mean_of([](double target, double) { return target; });
  const double variance = mean_of([&](double target, double) { return (target - mean) * (target - mean); });
  const double squared =
      mean_of([](double target, double guess) { return (target - guess) * (target - guess); });
  const double unexplained = variance > 0 ? squared / variance : static_cast<double>(squared > 0);
  return {.rmse = std::sqrt(squared),
          .mae = mean_of([](double target, double guess) { return std::abs(target - guess); }),
          .r2 = 1 - unexplained};
}

}  // namespace

std::size_t likeliest_class(std::span<const float> probabilities) {
  return std::ranges::max_element(probabilities) - probabilities.begin();
}

Scores score(const Matrix& predictions, std::span<const float> labels, std::span<const float> weights) {
  return predictions.columns == 1 ? score_amounts(predictions.values, labels, weights)
                                  : score_classes(predictions, labels, weights);
}

Scores combine_scores(std::span<const Scores> repeats) {
  Scores combined = repeats.front();
  for (std::size_t seen = 1; seen < repeats.size(); ++seen) {
    const Scores& next = repeats[seen];
    const auto average = [&](double& mean, double value) {
      mean += (value - mean) / static_cast<double>(seen + 1);
    };
    for (const auto member :
         {&Scores::accuracy, &Scores::balanced_accuracy, &Scores::macro_f1, &Scores::log_loss, &Scores::rmse,
          &Scores::mae, &Scores::r2, &Scores::ndcg, &Scores::mean_average_precision}) {
      average(combined.*member, next.*member);
    }
    for (std::size_t index = 0; index < combined.per_class.size(); ++index) {
      for (const auto member : {&ClassScores::precision, &ClassScores::recall, &ClassScores::f1}) {
        average(combined.per_class[index].*member, next.per_class[index].*member);
      }
      combined.per_class[index].support += next.per_class[index].support;
      std::vector<double>& counts = combined.confusion[index];
      std::ranges::transform(counts, next.confusion[index], counts.begin(), std::plus());
    }
  }
  return combined;
}

}  // namespace tussock

// Scores parts of the data by themselves, to show where a model fails.
#pragma once

#include "tussock/evaluate.h"

namespace tussock {

/// The rows that were held out in one repeat or fold, and what was predicted for each.
struct HeldOut {
  std::vector<std::size_t> rows = {};
  Matrix predictions = {};

  void append(std::size_t row, std::span<const float> prediction) {
    rows.push_back(row);
    predictions.rows = rows.size();
    predictions.columns = prediction.size();
    predictions.values.insert(predictions.values.end(), prediction.begin(), prediction.end());
  }
};

Scores score_held_out(const Examples& examples, const HeldOut& held_out);

/// The lowest and highest recall of a class among the repeats, of which there must be one.
std::pair<double, double> recall_range(const Evaluation& evaluation, std::size_t index);

/// Fills the evaluation's recordings and speed bands, where the data has them.
void add_slices(Evaluation& evaluation, const Examples& examples, std::span<const HeldOut> repeats);

}  // namespace tussock

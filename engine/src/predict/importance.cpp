#include <algorithm>
#include <cmath>
#include <numeric>

#include "core/random.h"
#include "data/device_reader.h"
#include "fail.h"
#include "tussock/explain.h"

namespace tussock {
namespace {

double mean_loss(const Model& model, MatrixView features, const Dataset& data, int threads) {
  constexpr double kLeastProbability = 1e-16;
  const Matrix predictions = model.predict(features, {.threads = threads, .base_margins = data.base_margins});
  const bool has_classes = !model.schema().classes.empty();
  double loss = 0;
  double total = 0;
  for (std::size_t at = 0; at < data.labels.size(); ++at) {
    const double weight = data.weights.empty() ? 1 : data.weights[at / data.targets()];
    const double label = data.labels[at];
    loss += weight * (has_classes ? -std::log(std::max<double>(
                                        predictions(at, static_cast<std::size_t>(label)), kLeastProbability))
                                  : (predictions.values[at] - label) * (predictions.values[at] - label));
    total += weight;
  }
  return loss / total;
}

void check_scorable(const Model& model, const Dataset& data, int repeats) {
  require_on_host(data.features);
  if (repeats < 1) fail_usage("permutation importance needs at least one repeat");
  const std::size_t rows = data.features.rows;
  const auto classes = static_cast<float>(model.schema().classes.size());
  const auto is_label = [classes](float label) {
    return classes > 0 ? label >= 0 && label < classes : std::isfinite(label);
  };
  if (rows == 0 || data.labels.size() != rows * (classes > 0 ? 1 : model.prediction_width()) ||
      !std::ranges::all_of(data.labels, is_label) || (!data.weights.empty() && data.weights.size() != rows)) {
    fail_data("permutation importance needs rows, each with a label that the model can predict");
  }
}

}  // namespace

Importance parse_importance(std::string_view name) {
  if (name == "gain") return Importance::gain;
  if (name == "cover") return Importance::cover;
  if (name == "count") return Importance::count;
  fail_usage("importance must be gain, cover or count, not \"{}\"", name);
}

std::vector<double> feature_importances(const Model& model, std::size_t ensemble, Importance kind) {
  const Ensemble& trees = model.ensembles().at(ensemble);
  std::vector<double> shares(model.schema().features.size());
  for (const Tree& tree : trees.trees) {
    const bool counts_equally = trees.link == Link::average && kind == Importance::gain;
    const double whole = counts_equally ? std::accumulate(tree.gains.begin(), tree.gains.end(), 0.0) : 1;
    for (std::size_t at = 0; at < tree.nodes.size() && whole > 0; ++at) {
      if (tree.nodes[at].is_leaf()) continue;
      shares[tree.nodes[at].index()] += kind == Importance::gain    ? tree.gains[at] / whole
                                        : kind == Importance::cover ? tree.covers[at]
                                                                    : 1;
    }
  }
  const double total = std::accumulate(shares.begin(), shares.end(), 0.0);
  for (double& share : shares) share = total > 0 ? share / total : 0;
  return shares;
}

std::vector<double> permutation_importances(const Model& model, const Dataset& data,
                                            const PermutationOptions& options) {
  check_scorable(model, data, options.repeats);
  const MatrixView given = with_absent_rule(data.features, model.schema());
  const double unshuffled = mean_loss(model, given, data, options.threads);
  Matrix features{given.rows, given.columns};
  copy_rows(given, features.values.data());
  const std::vector<double> uses = feature_importances(model, 0, Importance::count);
  std::vector<double> rises(given.columns);
  for (std::size_t column = 0; column < given.columns; ++column) {
    for (int repeat = 0; repeat < options.repeats && uses[column] > 0; ++repeat) {
      const std::uint64_t key = derive_key(derive_key(options.seed, column), repeat);
      for (std::uint32_t row = 0; row < given.rows; ++row)
        features(row, column) = given(random_rank(key, row, given.rows), column);
      rises[column] += (mean_loss(model, features, data, options.threads) - unshuffled) / options.repeats;
    }
    for (std::size_t row = 0; row < given.rows; ++row) features(row, column) = given(row, column);
  }
  return rises;
}

}  // namespace tussock

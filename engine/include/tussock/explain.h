// Why a model predicts what it does. All of it runs on the CPU.
#pragma once

#include <string_view>
#include <vector>

#include "tussock/train.h"

namespace tussock {

/// What is summed over a feature's splits: the loss removed, the hessians or weights of their rows, or 1.
enum class Importance { gain, cover, count };

/// Throws a usage Error unless `name` is one of the enumerators.
Importance parse_importance(std::string_view name);

/// Each feature's share; the shares sum to 1 unless there is no split. In a forest every tree's gain counts
/// equally, which makes that scikit-learn's impurity importance.
std::vector<double> feature_importances(const Model& model, std::size_t ensemble = 0,
                                        Importance kind = Importance::gain);

struct PermutationOptions {
  int repeats = 5;
  std::int64_t seed = 42;
  int threads = 0;
};

/// How much the log loss, or for amounts the mean squared error, rises when a feature's values are shuffled
/// among the rows. Class labels are positions in the model's schema.
std::vector<double> permutation_importances(const Model& model, const Dataset& data,
                                            const PermutationOptions& options = {});

/// Exact TreeSHAP, with the trees' own covers as the background. A row has, for each output in turn, a value
/// for each feature and then the expected margin; together they sum to that output's margin.
Matrix shap_values(const Model& model, MatrixView features, int threads = 0);

}  // namespace tussock

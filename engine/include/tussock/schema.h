#pragma once

#include <limits>
#include <span>
#include <string>
#include <vector>

#include "tussock/matrix.h"
#include "tussock/params.h"

namespace tussock {

class Collective;

struct Feature {
  std::string name;
  /// Empty for a numeric feature. Otherwise the matrix holds positions in this list.
  std::vector<std::string> categories = {};

  bool operator==(const Feature&) const = default;
};

enum class Storage { dense, sparse, sparse_with_missing };

/// What the columns and labels of a data set mean.
struct Schema {
  std::vector<Feature> features = {};
  std::string label = {};
  /// Empty for regression. Otherwise labels and predictions are positions in this list.
  std::vector<std::string> classes = {};
  /// What an entry that a sparse matrix leaves out stands for. Training sets it from Params::absent.
  Absent absent = Absent::zero;
  /// Set by training. It changes no prediction, but an export for XGBoost, which reads sparse rows otherwise,
  /// needs it.
  Storage trained_on = Storage::dense;

  bool operator==(const Schema&) const = default;
};

/// The features, with the value of their absent entries set as the schema says.
inline MatrixView with_absent_rule(MatrixView features, const Schema& schema) {
  features.sparse.absent = schema.absent == Absent::zero ? 0 : std::numeric_limits<float>::quiet_NaN();
  return features;
}

/// Throws a data Error unless the matrix is well formed and has a column for each feature.
void check_features(const Schema& schema, MatrixView features);

/// Decides what numeric labels mean. For classes it returns their names, in numeric order, and replaces
/// each label by its position; for regression it returns nothing and leaves the labels alone.
///
/// With Objective::automatic, at most 32 distinct integers are classes, 33 to 1,000 are ambiguous (an
/// Error that asks for the objective), and anything else is regression. Labels must be finite. With a
/// `collective`, the labels of all processes decide.
std::vector<std::string> encode_classes(std::span<float> labels, Objective objective,
                                        Collective* collective = nullptr);

}  // namespace tussock

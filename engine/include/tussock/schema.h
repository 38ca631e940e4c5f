#pragma once

#include <span>
#include <string>
#include <vector>

#include "tussock/params.h"

namespace tussock {

struct Feature {
  std::string name;
  /// Empty for a numeric feature. Otherwise the matrix holds positions in this list.
  std::vector<std::string> categories = {};

  bool operator==(const Feature&) const = default;
};

/// What the columns and labels of a data set mean.
struct Schema {
  std::vector<Feature> features = {};
  std::string label = {};
  /// Empty for regression. Otherwise labels and predictions are positions in this list.
  std::vector<std::string> classes = {};

  bool operator==(const Schema&) const = default;
};

/// Decides what numeric labels mean. For classes it returns their names, in numeric order, and replaces
/// each label by its position; for regression it returns nothing and leaves the labels alone.
///
/// With Objective::automatic, at most 32 distinct integers are classes, 33 to 1,000 are ambiguous (an
/// Error that asks for the objective), and anything else is regression. Labels must be finite.
std::vector<std::string> encode_classes(std::span<float> labels, Objective objective);

}  // namespace tussock

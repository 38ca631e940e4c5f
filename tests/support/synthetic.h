// Seeded made-up data sets.
#pragma once

#include <cmath>
#include <random>

#include "tussock/train.h"

namespace tussock::testing {

struct Rows {
  Matrix features;
  std::vector<float> labels;
  std::vector<float> weights = {};
  std::vector<std::uint32_t> groups = {};
  std::vector<float> base_margins = {};

  operator Dataset() const { return {features, labels, weights, groups, base_margins}; }
};

struct Shape {
  std::size_t rows = 300;
  std::size_t columns = 6;
  int classes = 0;     ///< 0 for regression.
  int distinct = 0;    ///< If not 0, about how many values a feature takes.
  double missing = 0;  ///< The share of missing cells in every other column.
  bool weighted = false;
  unsigned seed = 1;
};

/// Labels are a noisy non-linear function of a few columns.
inline Rows make_rows(const Shape& shape) {
  std::mt19937 random(shape.seed);
  std::normal_distribution<float> normal;
  std::uniform_real_distribution<float> uniform;
  Rows rows{{shape.rows, shape.columns}, {}};
  for (std::size_t row = 0; row < shape.rows; ++row) {
    const std::span<float> values = rows.features.row(row);
    for (float& value : values) {
      value = shape.distinct == 0 ? normal(random)
                                  : std::floor(uniform(random) * shape.distinct) * 4 / shape.distinct - 2;
    }
    const float signal =
        values[0] + std::sin(2 * values[shape.columns / 2]) * values.back() + 0.3F * normal(random);
    const float position = std::floor(shape.classes / (1 + std::exp(-1.5F * signal)));
    rows.labels.push_back(shape.classes == 0 ? signal : std::min<float>(position, shape.classes - 1));
    if (shape.weighted) rows.weights.push_back(0.25F + 2 * uniform(random));
    for (std::size_t column = 0; column < shape.columns; column += 2) {
      if (uniform(random) < shape.missing * (signal > 0 ? 1.5 : 0.5)) values[column] = NAN;
    }
  }
  return rows;
}

/// One feature, from runs of equal rows.
struct Run {
  int count;
  float x;
  float y;
};

inline Rows rows_from_runs(std::initializer_list<Run> runs) {
  Rows rows{{0, 1}, {}};
  for (const Run& run : runs) {
    rows.features.rows += run.count;
    rows.features.values.insert(rows.features.values.end(), run.count, run.x);
    rows.labels.insert(rows.labels.end(), run.count, run.y);
  }
  return rows;
}

/// Declares classes 0, 1, ..., so that a small sample may lack some.
inline Schema numbered_classes(int classes) {
  Schema schema;
  for (int k = 0; k < classes; ++k) schema.classes.push_back(std::to_string(k));
  return schema;
}

}  // namespace tussock::testing

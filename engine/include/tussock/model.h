#pragma once

#include <filesystem>
#include <memory>
#include <string>
#include <string_view>
#include <vector>

#include "tussock/matrix.h"
#include "tussock/schema.h"
#include "tussock/tree.h"

namespace tussock {

/// Where training and prediction run. The engine has the CPU; Tussock::cuda supplies another.
class Backend;

struct PredictOptions {
  int threads = 0;  ///< 0 uses every CPU that the process may.
  const Backend* backend = nullptr;
  std::size_t ensemble = 0;
  /// Gives each output's sum before the logistic, softmax or exponential link.
  bool margins = false;
  /// As Dataset::base_margins.
  std::span<const float> base_margins = {};
};

enum class ModelFormat { json, binary };

/// A trained model. It is immutable, cheap to copy, and safe to use from many threads at once.
class Model {
 public:
  /// Throws a data Error unless the trees are well formed and fit the schema.
  Model(Schema schema, std::vector<Ensemble> ensembles);

  const Schema& schema() const;
  const std::vector<Ensemble>& ensembles() const;

  /// How signals become this model's features: a JSON object that the engine stores but does not
  /// interpret. Empty for a model of a table.
  const std::string& recipe() const { return recipe_; }
  Model with_recipe(std::string recipe) const;

  /// One row per input row: a probability for each of schema().classes, or the one regression value.
  /// Columns are in the order of schema().features. Infinities are ordered as numbers.
  Matrix predict(MatrixView features, const PredictOptions& options = {}) const;

  /// The number of values in a row's prediction.
  std::size_t prediction_width(const PredictOptions& options = {}) const;
  /// As predict(), row after row into `predictions`, which has features.rows * prediction_width() values.
  void predict_into(MatrixView features, std::span<float> predictions,
                    const PredictOptions& options = {}) const;
  /// As predict() for one row, on the calling thread. Unless a size is wrong, it neither allocates nor locks.
  void predict_row(std::span<const float> features, std::span<float> prediction,
                   std::size_t ensemble = 0) const;

  /// For each row, the position in Tree::nodes of its leaf in each tree. It runs on the CPU.
  std::vector<std::uint32_t> leaves(MatrixView features, const PredictOptions& options = {}) const;

  /// The model with only the rounds from `begin` up to `end`, counted from 0; for a forest, those trees.
  Model rounds(std::size_t begin, std::size_t end) const;

  /// Equal models give equal bytes.
  std::string serialize(ModelFormat format) const;
  /// Reads either format. Throws a data Error for anything cut off, damaged or too new.
  static Model deserialize(std::string_view bytes);

  /// Writes text if the name ends in .json and the compact form otherwise. Never leaves a partial file.
  void save(const std::filesystem::path& path) const;
  static Model load(const std::filesystem::path& path);

 private:
  struct Content;
  std::shared_ptr<const Content> content_;
  std::string recipe_;
};

}  // namespace tussock

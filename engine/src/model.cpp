#include "tussock/model.h"

#include <deque>

#include "cpu/cpu_backend.h"
#include "fail.h"
#include "io/interchange/formats.h"
#include "io/model_file.h"
#include "model/validate.h"
#include "parallel/parallel.h"
#include "predict/predict.h"
#include "tussock/file.h"

namespace tussock {
namespace {

void check_sizes(const Model& model, MatrixView features, std::span<float> predictions,
                 std::size_t ensemble) {
  if (features.columns != model.schema().features.size()) {
    fail_data("the model takes {} features, not {}", model.schema().features.size(), features.columns);
  }
  if (ensemble >= model.ensembles().size()) {
    fail_usage("there is no ensemble {} in a model of {}", ensemble, model.ensembles().size());
  }
  if (predictions.size() != features.rows * model.prediction_width()) {
    fail_usage("the predictions need room for {} values, not {}", features.rows * model.prediction_width(),
               predictions.size());
  }
}

}  // namespace

struct Model::Content {
  Schema schema;
  std::vector<Ensemble> ensembles;
  std::deque<Predictor> predictors = {};
};

Model::Model(Schema schema, std::vector<Ensemble> ensembles) {
  if (ensembles.empty()) fail_data("a model needs at least one ensemble");
  for (const Ensemble& ensemble : ensembles) validate_ensemble(ensemble, schema);
  auto content = std::make_shared<Content>();
  content->schema = std::move(schema);
  content->ensembles = std::move(ensembles);
  for (const Ensemble& ensemble : content->ensembles) {
    if (content->predictors.emplace_back(ensemble).width() != content->predictors.front().width()) {
      fail_data("ensemble \"{}\" predicts a different number of values than the first", ensemble.name);
    }
  }
  content_ = std::move(content);
}

const Schema& Model::schema() const { return content_->schema; }

const std::vector<Ensemble>& Model::ensembles() const { return content_->ensembles; }

Model Model::with_recipe(std::string recipe) const {
  Model model = *this;
  model.recipe_ = std::move(recipe);
  return model;
}

std::size_t Model::prediction_width() const { return content_->predictors.front().width(); }

Matrix Model::predict(MatrixView features, const PredictOptions& options) const {
  Matrix predictions{features.rows, prediction_width()};
  predict_into(features, predictions.values, options);
  return predictions;
}

void Model::predict_into(MatrixView features, std::span<float> predictions,
                         const PredictOptions& options) const {
  check_sizes(*this, features, predictions, options.ensemble);
  backend_or_cpu(options.backend)
      .predict(content_->predictors[options.ensemble], features, predictions,
               resolve_threads(options.threads));
}

void Model::predict_row(std::span<const float> features, std::span<float> prediction,
                        std::size_t ensemble) const {
  check_sizes(*this, {features.data(), 1, features.size()}, prediction, ensemble);
  content_->predictors[ensemble].predict_row(features, prediction.data());
}

std::string Model::serialize(ModelFormat format) const {
  return write_model(schema(), ensembles(), recipe_, format == ModelFormat::binary);
}

Model Model::deserialize(std::string_view bytes) {
  StoredModel stored = is_xgboost_model(bytes) ? read_xgboost_model(bytes) : read_model(bytes);
  return Model(std::move(stored.schema), std::move(stored.ensembles)).with_recipe(std::move(stored.recipe));
}

void Model::save(const std::filesystem::path& path) const {
  FileWriter file(path);
  file.write(serialize(path.extension() == ".json" ? ModelFormat::json : ModelFormat::binary));
  file.commit();
}

Model Model::load(const std::filesystem::path& path) {
  const std::string bytes = read_file(path);
  try {
    return deserialize(bytes);
  } catch (const Error& error) {
    fail_data("{}: {}", path.string(), error.what());
  }
}

}  // namespace tussock

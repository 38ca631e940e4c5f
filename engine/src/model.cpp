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
#include "tussock/sparse.h"

namespace tussock {
namespace {

void check_input(const Model& model, MatrixView features, std::size_t ensemble) {
  check_features(model.schema(), features);
  if (ensemble >= model.ensembles().size()) {
    fail_usage("there is no ensemble {} in a model of {}", ensemble, model.ensembles().size());
  }
}

void check_room(std::span<float> predictions, std::size_t needed) {
  if (predictions.size() != needed)
    fail_usage("the predictions need room for {} values, not {}", needed, predictions.size());
}

}  // namespace

void check_features(const Schema& schema, MatrixView features) {
  if (features.columns != schema.features.size())
    fail_data("the model takes {} features, not {}", schema.features.size(), features.columns);
  if (features.is_sparse()) check_sparse(features);
}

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
    if (content->predictors.emplace_back(ensemble).width(false) != content->predictors.front().width(false)) {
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

std::size_t Model::prediction_width(const PredictOptions& options) const {
  const Predictor& predictor = content_->predictors[std::min(options.ensemble, ensembles().size() - 1)];
  return predictor.width(options.margins);
}

Matrix Model::predict(MatrixView features, const PredictOptions& options) const {
  Matrix predictions{features.rows, prediction_width(options)};
  predict_into(features, predictions.values, options);
  return predictions;
}

void Model::predict_into(MatrixView features, std::span<float> predictions,
                         const PredictOptions& options) const {
  check_input(*this, features, options.ensemble);
  check_room(predictions, features.rows * prediction_width(options));
  const Predictor& predictor = content_->predictors[options.ensemble];
  check_base_margins(options.base_margins, features.rows, predictor.ensemble());
  backend_or_cpu(options.backend)
      .predict(predictor, {with_absent_rule(features, schema()), predictions, options.margins,
                           options.base_margins, resolve_threads(options.threads)});
}

void Model::predict_row(std::span<const float> features, std::span<float> prediction,
                        std::size_t ensemble) const {
  check_input(*this, {features.data(), 1, features.size()}, ensemble);
  const Predictor& predictor = content_->predictors[ensemble];
  check_room(prediction, predictor.width(false));
  predictor.predict_row(features, prediction.data());
}

std::vector<std::uint32_t> Model::leaves(MatrixView features, const PredictOptions& options) const {
  check_input(*this, features, options.ensemble);
  require_on_host(features);
  return content_->predictors[options.ensemble].leaves(with_absent_rule(features, schema()),
                                                       resolve_threads(options.threads));
}

Model Model::rounds(std::size_t begin, std::size_t end) const {
  std::vector<Ensemble> kept;
  for (const Ensemble& whole : ensembles()) {
    if (begin >= end || end > whole.rounds()) {
      fail_usage("rounds {} to {} are not a range of the model's {}", begin, end, whole.rounds());
    }
    const auto trees =
        std::span(whole.trees).first(end * whole.trees_per_round()).subspan(begin * whole.trees_per_round());
    kept.push_back(
        {whole.name, whole.link, whole.base_scores, {trees.begin(), trees.end()}, whole.parameters});
  }
  return Model(schema(), std::move(kept)).with_recipe(recipe_);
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

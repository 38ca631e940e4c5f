#include "tussock/model.h"

#include "cpu/cpu_backend.h"
#include "fail.h"
#include "io/model_file.h"
#include "model/validate.h"
#include "parallel/parallel.h"
#include "tussock/file.h"

namespace tussock {

struct Model::Content {
  Schema schema;
  std::vector<Ensemble> ensembles;
};

Model::Model(Schema schema, std::vector<Ensemble> ensembles) {
  if (ensembles.empty()) fail_data("a model needs at least one ensemble");
  for (const Ensemble& ensemble : ensembles) validate_ensemble(ensemble, schema);
  content_ = std::make_shared<const Content>(Content{std::move(schema), std::move(ensembles)});
}

const Schema& Model::schema() const { return content_->schema; }

const std::vector<Ensemble>& Model::ensembles() const { return content_->ensembles; }

Model Model::with_recipe(std::string recipe) const {
  Model model = *this;
  model.recipe_ = std::move(recipe);
  return model;
}

Matrix Model::predict(MatrixView features, const PredictOptions& options) const {
  if (features.columns != schema().features.size()) {
    fail_data("the model takes {} features, not {}", schema().features.size(), features.columns);
  }
  if (options.ensemble >= ensembles().size()) {
    fail_usage("there is no ensemble {} in a model of {}", options.ensemble, ensembles().size());
  }
  return backend_or_cpu(options.backend)
      .predict(ensembles()[options.ensemble], features, resolve_threads(options.threads));
}

std::string Model::serialize(ModelFormat format) const {
  return write_model(schema(), ensembles(), recipe_, format == ModelFormat::binary);
}

Model Model::deserialize(std::string_view bytes) {
  StoredModel stored = read_model(bytes);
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

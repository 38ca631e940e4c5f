#include <cstdlib>

#include "boundary.h"
#include "tussock/device.h"
#include "tussock/export.h"

using namespace tussock;
using namespace tussock::c;

namespace {

const Model& model_of(const tussock_model* model) { return required(model, "model")->model; }

const Model& predictor_of(const tussock_model* model) {
  if (model_of(model).ensembles().size() > 1) {
    fail_usage(
        "the model chooses among its ensembles by speed, so it needs signals; use tussock_online_create");
  }
  return model->model;
}

const tussock_options& or_defaults(const tussock_options* options) {
  static const tussock_options defaults;
  return options == nullptr ? defaults : *options;
}

const char* name_at(const std::vector<std::string>& names, size_t position) {
  return position < names.size() ? names[position].c_str() : nullptr;
}

}  // namespace

tussock_status tussock_train(const tussock_matrix* features, const float* labels, const float* weights,
                             const tussock_options* options, tussock_model** model) {
  return create(model, [&] {
    auto [params, training] = or_defaults(options);
    const auto backend = open_backend(params.device);
    training.backend = backend.get();
    return train(dataset_of(features, labels, weights), params, training);
  });
}

tussock_status tussock_model_load(const char* path, tussock_model** model) {
  return create(model, [&] { return Model::load(required(path, "path")); });
}

tussock_status tussock_model_load_bytes(const void* bytes, size_t size, tussock_model** model) {
  return create(
      model, [&] { return Model::deserialize({static_cast<const char*>(required(bytes, "bytes")), size}); });
}

tussock_status tussock_model_save(const tussock_model* model, const char* path) {
  return guarded([&] { model_of(model).save(required(path, "path")); });
}

tussock_status tussock_model_save_bytes(const tussock_model* model, void** bytes, size_t* size) {
  return guarded([&] {
    *required(bytes, "bytes") = nullptr;
    const std::string saved = model_of(model).serialize(ModelFormat::binary);
    *required(size, "size") = saved.size();
    *bytes = std::malloc(saved.size());
    if (*bytes == nullptr) throw std::bad_alloc();
    saved.copy(static_cast<char*>(*bytes), saved.size());
  });
}

tussock_status tussock_model_export(const tussock_model* model, const char* format, const char* path) {
  return guarded([&] {
    export_to_file(model_of(model), parse_export_format(required(format, "format")), required(path, "path"));
  });
}

void tussock_model_free(tussock_model* model) { delete model; }

size_t tussock_model_feature_count(const tussock_model* model) {
  return model == nullptr ? 0 : model->model.schema().features.size();
}

const char* tussock_model_feature_name(const tussock_model* model, size_t feature) {
  if (feature >= tussock_model_feature_count(model)) return nullptr;
  return model->model.schema().features[feature].name.c_str();
}

const char* tussock_model_category_name(const tussock_model* model, size_t feature, size_t category) {
  if (feature >= tussock_model_feature_count(model)) return nullptr;
  return name_at(model->model.schema().features[feature].categories, category);
}

size_t tussock_model_class_count(const tussock_model* model) {
  return model == nullptr ? 0 : model->model.schema().classes.size();
}

const char* tussock_model_class_name(const tussock_model* model, size_t position) {
  return model == nullptr ? nullptr : name_at(model->model.schema().classes, position);
}

size_t tussock_model_prediction_width(const tussock_model* model) {
  return model == nullptr ? 0 : model->model.prediction_width();
}

tussock_status tussock_predict(const tussock_model* model, const tussock_matrix* features,
                               const tussock_options* options, float* predictions, size_t size) {
  return guarded([&] {
    const Params& params = or_defaults(options).params;
    predictor_of(model).predict_into(
        view_of(features), {required(predictions, "predictions"), size},
        {.threads = params.threads, .backend = open_backend(params.device).get()});
  });
}

tussock_status tussock_predict_row(const tussock_model* model, const float* features, size_t feature_count,
                                   float* prediction, size_t size) {
  return guarded([&] {
    predictor_of(model).predict_row({required(features, "features"), feature_count},
                                    {required(prediction, "prediction"), size});
  });
}

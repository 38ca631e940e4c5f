#include <cstdlib>

#include "boundary.h"
#include "tussock/device.h"
#include "tussock/export.h"

using namespace tussock;
using namespace tussock::c;

namespace {

const char* name_at(const std::vector<std::string>& names, size_t position) {
  return position < names.size() ? names[position].c_str() : nullptr;
}

Model train_with(const tussock_dataset* data, const tussock_options* options) {
  tussock_options chosen = or_defaults(options);
  const auto backend = open_backend(chosen.params.device);
  chosen.training.backend = backend.get();
  if (chosen.start) chosen.training.start_from = &*chosen.start;
  return train(dataset_of(data, chosen.copies), chosen.params, chosen.training);
}

void predict_with(const tussock_model* model, const tussock_matrix* features, const tussock_options* options,
                  PredictOptions chosen, std::span<float> predictions) {
  const Params& params = or_defaults(options).params;
  const auto backend = open_backend(params.device);
  chosen.threads = params.threads;
  chosen.backend = backend.get();
  Copies copies;
  predictor_of(model).predict_into(view_of(features, copies), predictions, chosen);
}

}  // namespace

tussock_status tussock_train(const tussock_matrix* features, const float* labels, const float* weights,
                             const tussock_options* options, tussock_model** model) {
  return create(model, [&] {
    const tussock_dataset data = plain_dataset(features, labels, weights);
    return train_with(&data, options);
  });
}

tussock_status tussock_train_dataset(const tussock_dataset* data, const tussock_options* options,
                                     tussock_model** model) {
  return create(model, [&] { return train_with(data, options); });
}

tussock_status tussock_model_take_rounds(const tussock_model* model, size_t begin, size_t end,
                                         tussock_model** part) {
  return create(part, [&] { return model_of(model).rounds(begin, end); });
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

size_t tussock_model_output_count(const tussock_model* model) {
  return model == nullptr ? 0 : model->model.ensembles().front().outputs();
}

size_t tussock_model_tree_count(const tussock_model* model) {
  return model == nullptr ? 0 : model->model.ensembles().front().trees.size();
}

size_t tussock_model_round_count(const tussock_model* model) {
  return model == nullptr ? 0 : model->model.ensembles().front().rounds();
}

tussock_status tussock_predict(const tussock_model* model, const tussock_matrix* features,
                               const tussock_options* options, float* predictions, size_t size) {
  return guarded(
      [&] { predict_with(model, features, options, {}, {required(predictions, "predictions"), size}); });
}

tussock_status tussock_predict_margins(const tussock_model* model, const tussock_matrix* features,
                                       const float* base_margins, const tussock_options* options,
                                       float* margins, size_t size) {
  return guarded([&] {
    predict_with(model, features, options,
                 {.margins = true, .base_margins = {base_margins, base_margins == nullptr ? 0 : size}},
                 {required(margins, "margins"), size});
  });
}

tussock_status tussock_predict_row(const tussock_model* model, const float* features, size_t feature_count,
                                   float* prediction, size_t size) {
  return guarded([&] {
    predictor_of(model).predict_row({required(features, "features"), feature_count},
                                    {required(prediction, "prediction"), size});
  });
}

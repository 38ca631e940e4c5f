#include "boundary.h"

using namespace tussock::c;

namespace {

std::vector<float> packed(tussock::MatrixView margins) {
  std::vector<float> values(margins.entry_count());
  copy_rows(margins, values.data());
  return values;
}

void stop_unless_zero(int answer) {
  if (answer != 0) throw tussock::Error(tussock::Error::Kind::cancelled, "training was cancelled");
}

}  // namespace

tussock_status tussock_options_create(tussock_options** options) {
  return create(options, [] { return tussock_options(); });
}

void tussock_options_free(tussock_options* options) { delete options; }

tussock_status tussock_options_set(tussock_options* options, const char* name, const char* value) {
  return guarded([&] {
    tussock::set_parameter(required(options, "options")->params, required(name, "name"),
                           required(value, "value"));
  });
}

tussock_status tussock_options_add_feature(tussock_options* options, const char* name,
                                           const char* const* categories, size_t category_count) {
  return guarded([&] {
    tussock::Feature feature{required(name, "name")};
    for (size_t at = 0; at < category_count; ++at) {
      feature.categories.emplace_back(required(required(categories, "categories")[at], "a category"));
    }
    required(options, "options")->training.schema.features.push_back(std::move(feature));
  });
}

tussock_status tussock_options_add_class(tussock_options* options, const char* name) {
  return guarded(
      [&] { required(options, "options")->training.schema.classes.emplace_back(required(name, "name")); });
}

tussock_status tussock_options_add_validation(tussock_options* options, const tussock_matrix* features,
                                              const float* labels, const float* weights) {
  return guarded([&] {
    const tussock_dataset data = plain_dataset(features, labels, weights);
    required(options, "options")->training.validation.push_back(dataset_of(&data, options->copies));
  });
}

tussock_status tussock_options_add_validation_set(tussock_options* options, const tussock_dataset* data) {
  return guarded([&] {
    required(options, "options")->training.validation.push_back(dataset_of(data, options->copies));
  });
}

tussock_status tussock_options_set_objective(tussock_options* options, tussock_objective callback,
                                             void* context) {
  return guarded([&] {
    required(callback, "callback");
    required(options, "options")->training.objective =
        [=](const tussock::Dataset& rows, tussock::MatrixView margins, std::span<float> gradients,
            std::span<float> hessians) {
          stop_unless_zero(callback(context, margins.rows, margins.columns, rows.labels.data(),
                                    packed(margins).data(), gradients.data(), hessians.data()));
        };
  });
}

tussock_status tussock_options_set_metric(tussock_options* options, tussock_metric callback, void* context,
                                          int higher_is_better) {
  return guarded([&] {
    required(callback, "callback");
    const auto measure = [=](const tussock::Dataset& rows, tussock::MatrixView margins) {
      double value = 0;
      stop_unless_zero(callback(context, margins.rows, margins.columns, rows.labels.data(),
                                packed(margins).data(), &value));
      return value;
    };
    required(options, "options")->training.metric = {"custom", measure, higher_is_better != 0};
  });
}

tussock_status tussock_options_set_checkpoint(tussock_options* options, const char* path, double seconds) {
  return guarded([&] {
    required(options, "options")->training.checkpoint = required(path, "path");
    options->training.checkpoint_seconds = seconds;
  });
}

tussock_status tussock_options_set_start(tussock_options* options, const tussock_model* model) {
  return guarded([&] { required(options, "options")->start = model_of(model); });
}

tussock_status tussock_options_set_progress(tussock_options* options, tussock_progress callback,
                                            void* context) {
  return guarded([&] {
    required(options, "options")->training.on_progress = [=](const tussock::Progress& now) {
      return callback == nullptr ||
             callback(context, now.done, now.total, now.validation.data(), now.validation.size()) == 0;
    };
  });
}

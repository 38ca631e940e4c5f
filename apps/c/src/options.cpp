#include "boundary.h"

using namespace tussock::c;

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
    required(options, "options")->training.validation.push_back(dataset_of(features, labels, weights));
  });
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

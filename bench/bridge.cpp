// The few calls that bench/ours.py makes through ctypes. Each returns an error message, or null.
#include <hwy/targets.h>

#include <algorithm>
#include <sstream>

#include "guarded.h"
#include "tussock/smote.h"
#include "tussock/train.h"

using tussock::Model;
using tussock::bench::guarded;

extern "C" {

const char* bench_limit_to_avx2() {
  return guarded([] { hwy::DisableTargets(HWY_AVX2 - 1); });  // Better targets have lower bits.
}

/// `settings` is names and values, separated by spaces.
const char* bench_train(const float* features, std::size_t rows, std::size_t columns, const float* labels,
                        const char* settings, Model** model) {
  return guarded([&] {
    tussock::Params params;
    std::istringstream words(settings);
    for (std::string name, value; words >> name >> value;) tussock::set_parameter(params, name, value);
    *model = new Model(tussock::train({{features, rows, columns}, {labels, rows}}, params));
  });
}

const char* bench_predict(const Model* model, const float* features, std::size_t rows, std::size_t columns,
                          std::size_t threads, float* predictions) {
  return guarded([&] {
    std::ranges::copy(model->predict({features, rows, columns}, {static_cast<int>(threads)}).values,
                      predictions);
  });
}

const char* bench_save(const Model* model, const char* path) {
  return guarded([&] { model->save(path); });
}

const char* bench_load(const char* path, Model** model) {
  return guarded([&] { *model = new Model(Model::load(path)); });
}

const char* bench_free(Model* model) {
  return guarded([&] { delete model; });
}

/// Writes the given rows and then the new ones, as imbalanced-learn returns them.
const char* bench_smote(const float* features, std::size_t rows, std::size_t columns, const float* labels,
                        std::size_t classes, std::size_t threads, float* balanced) {
  return guarded([&] {
    const tussock::SyntheticRows made = tussock::smote(
        {features, rows, columns}, {labels, rows}, {.classes = std::vector<std::string>(classes)},
        {.standardize = false, .threads = static_cast<int>(threads)});
    std::ranges::copy(made.features.values, std::copy_n(features, rows * columns, balanced));
  });
}

}  // extern "C"

#include <algorithm>

#include "boundary.h"
#include "tussock/explain.h"

using namespace tussock;
using namespace tussock::c;

namespace {

template <class T>
void hand_over(const std::vector<T>& values, T* room, size_t size) {
  if (size != values.size()) fail_usage("the result needs room for {} values, not {}", values.size(), size);
  std::ranges::copy(values, required(room, "the place for the result"));
}

int threads_of(const tussock_options* options) {
  const Params& params = or_defaults(options).params;
  if (params.device != "cpu")
    fail_usage("leaves and explanations are computed on the CPU; set device to cpu");
  return params.threads;
}

}  // namespace

tussock_status tussock_predict_leaves(const tussock_model* model, const tussock_matrix* features,
                                      const tussock_options* options, uint32_t* leaves, size_t size) {
  return guarded([&] {
    Copies copies;
    hand_over(predictor_of(model).leaves(view_of(features, copies), {.threads = threads_of(options)}), leaves,
              size);
  });
}

tussock_status tussock_shap_values(const tussock_model* model, const tussock_matrix* features,
                                   const tussock_options* options, float* values, size_t size) {
  return guarded([&] {
    Copies copies;
    hand_over(shap_values(predictor_of(model), view_of(features, copies), threads_of(options)).values, values,
              size);
  });
}

tussock_status tussock_feature_importances(const tussock_model* model, const char* kind, double* shares,
                                           size_t size) {
  return guarded([&] {
    hand_over(feature_importances(model_of(model), 0, parse_importance(required(kind, "kind"))), shares,
              size);
  });
}

tussock_status tussock_permutation_importances(const tussock_model* model, const tussock_dataset* data,
                                               const tussock_options* options, int repeats, double* rises,
                                               size_t size) {
  return guarded([&] {
    Copies copies;
    const PermutationOptions chosen{repeats, or_defaults(options).params.seed, threads_of(options)};
    hand_over(permutation_importances(predictor_of(model), dataset_of(data, copies), chosen), rises, size);
  });
}

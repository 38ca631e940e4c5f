// What stands between C callers and the C++ library: the handles, the argument checks and the exception
// guard.
#pragma once

#include "fail.h"
#include "tussock.h"
#include "tussock/sparse.h"
#include "tussock/train.h"

namespace tussock::c {
/// Keeps the matrices that had to be converted.
using Copies = std::vector<std::shared_ptr<const SparseMatrix>>;
}  // namespace tussock::c

// NOLINTBEGIN(readability-identifier-naming)
struct tussock_options {
  tussock::Params params;
  tussock::TrainOptions training;
  tussock::c::Copies copies;
  std::optional<tussock::Model> start;
};

struct tussock_model {
  tussock::Model model;
};
// NOLINTEND(readability-identifier-naming)

namespace tussock::c {

/// Keeps the message of the exception that is being handled, and returns its status.
tussock_status record_failure() noexcept;

template <class Action>
tussock_status guarded(const Action& action) noexcept {
  try {
    action();
    return TUSSOCK_OK;
  } catch (...) {
    return record_failure();
  }
}

template <class T>
T* required(T* pointer, const char* name) {
  if (pointer == nullptr) fail_usage("{} is null", name);
  return pointer;
}

/// Stores in `*handle` a new object that holds what `make` returns, or null on failure.
template <class Handle, class Make>
tussock_status create(Handle** handle, const Make& make) {
  return guarded([&] {
    *required(handle, "the place for the result") = nullptr;
    *handle = new Handle{make()};
  });
}

MatrixView view_of(const tussock_matrix* matrix, Copies& copies);
Dataset dataset_of(const tussock_dataset* data, Copies& copies);
tussock_dataset plain_dataset(const tussock_matrix* features, const float* labels, const float* weights);

const Model& model_of(const tussock_model* model);
/// Refuses a model that needs signals to choose among its ensembles.
const Model& predictor_of(const tussock_model* model);
const tussock_options& or_defaults(const tussock_options* options);

}  // namespace tussock::c

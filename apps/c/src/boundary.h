// What stands between C callers and the C++ library: the handles, the argument checks and the exception
// guard.
#pragma once

#include "fail.h"
#include "tussock.h"
#include "tussock/train.h"

// NOLINTBEGIN(readability-identifier-naming)
struct tussock_options {
  tussock::Params params;
  tussock::TrainOptions training;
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

MatrixView view_of(const tussock_matrix* matrix);
Dataset dataset_of(const tussock_matrix* features, const float* labels, const float* weights);

}  // namespace tussock::c

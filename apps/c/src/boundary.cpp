#include "boundary.h"

#include <cstdio>

namespace tussock::c {
namespace {

/// Of fixed size, so that running out of memory can be reported too.
thread_local char last_error[1024];

tussock_status record(const char* message, tussock_status status) {
  std::snprintf(last_error, sizeof last_error, "%s", message);
  return status;
}

}  // namespace

tussock_status record_failure() noexcept {
  try {
    throw;
  } catch (const Error& error) {
    constexpr tussock_status kByKind[] = {TUSSOCK_BAD_DATA, TUSSOCK_BAD_USAGE, TUSSOCK_DEVICE_ERROR,
                                          TUSSOCK_CANCELLED};
    return record(error.what(), kByKind[static_cast<int>(error.kind())]);
  } catch (const std::bad_alloc&) {
    return record("there is not enough memory", TUSSOCK_OUT_OF_MEMORY);
  } catch (const std::exception& error) {
    return record(error.what(), TUSSOCK_INTERNAL_ERROR);
  } catch (...) {
    return record("a callback threw an exception", TUSSOCK_INTERNAL_ERROR);
  }
}

MatrixView view_of(const tussock_matrix* matrix) {
  const auto [data, rows, columns, row_stride, column_stride, type] = *required(matrix, "features");
  if (type < 0 || type > (TUSSOCK_FLOAT64 | TUSSOCK_ON_DEVICE))
    fail_usage("{} is not a type of matrix", type);
  Elements elements;
  elements.address = rows == 0 ? data : required(data, "the data of features");
  elements.doubles = (type & TUSSOCK_FLOAT64) != 0;
  elements.on_device = (type & TUSSOCK_ON_DEVICE) != 0;
  if (row_stride == 0 && column_stride == 0) return {elements, rows, columns};
  if (row_stride == 0 || column_stride == 0) fail_usage("give both row_stride and column_stride, or neither");
  return {elements, rows, columns, row_stride, column_stride};
}

Dataset dataset_of(const tussock_matrix* features, const float* labels, const float* weights) {
  const MatrixView view = view_of(features);
  return {view, {required(labels, "labels"), view.rows}, {weights, weights == nullptr ? 0 : view.rows}};
}

}  // namespace tussock::c

const char* tussock_last_error() { return tussock::c::last_error; }

const char* tussock_version() { return TUSSOCK_VERSION; }

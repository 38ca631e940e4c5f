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

MatrixView view_of(const tussock_matrix* matrix, Copies& copies) {
  const auto [data, rows, columns, row_stride, column_stride, type] = *required(matrix, "features");
  const int form = type & ~TUSSOCK_FLOAT64;
  if (form != 0 && form != TUSSOCK_ON_DEVICE && form != TUSSOCK_CSR && form != TUSSOCK_CSC) {
    fail_usage(
        "{} is not a type of matrix; add at most one of TUSSOCK_ON_DEVICE, TUSSOCK_CSR and TUSSOCK_CSC",
        type);
  }
  Elements elements;
  elements.address = rows == 0 ? data : required(data, "the data of features");
  elements.doubles = (type & TUSSOCK_FLOAT64) != 0;
  elements.on_device = form == TUSSOCK_ON_DEVICE;
  if (form == TUSSOCK_CSR || form == TUSSOCK_CSC) {
    const tussock_sparse& sparse =
        *static_cast<const tussock_sparse*>(required(data, "the data of features"));
    const std::size_t lines = form == TUSSOCK_CSR ? rows : columns;
    const bool is_empty = required(sparse.starts, "starts")[lines] == 0;
    elements.address = is_empty ? nullptr : required(sparse.values, "values");
    const std::int32_t* indices = is_empty ? nullptr : required(sparse.indices, "indices");
    if (form == TUSSOCK_CSR) return sparse_view(elements, indices, sparse.starts, rows, columns);
    return *copies.emplace_back(std::make_shared<SparseMatrix>(
        transpose(sparse_view(elements, indices, sparse.starts, lines, rows))));
  }
  if (row_stride == 0 && column_stride == 0) return {elements, rows, columns};
  if (row_stride == 0 || column_stride == 0) fail_usage("give both row_stride and column_stride, or neither");
  return {elements, rows, columns, row_stride, column_stride};
}

Dataset dataset_of(const tussock_dataset* data, Copies& copies) {
  const MatrixView view = view_of(&required(data, "the data set")->features, copies);
  if ((data->base_margins == nullptr) != (data->margins_per_row == 0))
    fail_usage("give both base_margins and margins_per_row, or neither");
  return {view,
          {required(data->labels, "labels"), view.rows * std::max<std::size_t>(data->targets, 1)},
          {data->weights, data->weights == nullptr ? 0 : view.rows},
          {data->groups, data->groups == nullptr ? 0 : view.rows},
          {data->base_margins, view.rows * data->margins_per_row}};
}

tussock_dataset plain_dataset(const tussock_matrix* features, const float* labels, const float* weights) {
  return {*required(features, "features"), labels, 1, weights, nullptr, nullptr, 0};
}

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

}  // namespace tussock::c

const char* tussock_last_error() { return tussock::c::last_error; }

const char* tussock_version() { return TUSSOCK_VERSION; }

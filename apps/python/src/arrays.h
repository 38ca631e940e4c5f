// Arrays in and out. These use the buffer protocol, since DLPack would cost more than predicting a row.
#pragma once

#include <deque>
#include <optional>
#include <span>

#include "bindings.h"
#include "tussock/train.h"

namespace tussock::python {

/// An object's memory, held for as long as this lives. Destroy it while holding the interpreter's lock.
class Borrowed {
 public:
  /// Takes a NumPy array, a DeviceArray or a SparseArray.
  explicit Borrowed(nb::handle array);
  Borrowed(const Borrowed&) = delete;
  Borrowed& operator=(const Borrowed&) = delete;
  ~Borrowed() { PyBuffer_Release(&buffer_); }

  /// Empty unless it has two dimensions of aligned float32 or float64, and no negative stride.
  std::optional<MatrixView> readable_matrix() const;
  /// These two throw where the array is of another kind.
  MatrixView matrix() const;
  template <class T>
  std::span<T> values() const {
    check_contiguous(std::is_integral_v<T> ? "I" : sizeof(T) == sizeof(double) ? "d" : "f");
    return {static_cast<T*>(buffer_.buf), buffer_.len / sizeof(T)};
  }

 private:
  void check_contiguous(std::string_view format) const;

  Py_buffer buffer_ = {};
  std::optional<MatrixView> described_;
};

/// `arrays` is features and labels, and then weights, groups and base margins or None. `held` keeps them
/// borrowed.
Dataset borrow_dataset(nb::handle arrays, std::deque<Borrowed>& held);

/// An uninitialised float32 array; `shape` is a length or a tuple.
nb::object new_array(nb::handle shape);
nb::object to_array(MatrixView matrix);

}  // namespace tussock::python

#include "arrays.h"

#include <nanobind/ndarray.h>

#include <algorithm>

#include "fail.h"
#include "tussock/device.h"
#include "tussock/sparse.h"

namespace tussock::python {
namespace {

using Tensor = nb::ndarray<nb::ro>;

/// A matrix in a CUDA card's memory, and whatever keeps it alive. A vector is one column.
struct DeviceArray {
  MatrixView view;
  std::size_t dimensions;
  nb::object owner = {};
  Tensor tensor = {};
};

/// Strides count elements. They are empty if the rows follow one another.
DeviceArray describe(const void* address, std::string_view type, const std::vector<std::int64_t>& shape,
                     const std::vector<std::int64_t>& strides) {
  if (type != "<f4" && type != "<f8")
    fail_data("an array on the GPU must be float32 or float64; convert it there");
  if (shape.empty() || shape.size() > 2) fail_data("an array on the GPU must have one or two dimensions");
  if (std::ranges::any_of(strides, [](std::int64_t stride) { return stride < 0; })) {
    fail_data("an array on the GPU must not be reversed; copy it there");
  }
  MatrixView view{
      {}, static_cast<std::size_t>(shape[0]), static_cast<std::size_t>(shape.size() == 2 ? shape[1] : 1)};
  view.data.address = address;
  view.data.doubles = type == "<f8";
  view.data.on_device = true;
  if (!strides.empty()) view.row_stride = strides.front();
  if (strides.size() == 2) view.column_stride = strides.back();
  return {view, shape.size()};
}

DeviceArray from_array_interface(const nb::object& owner) {
  const auto interface = nb::cast<nb::dict>(owner.attr("__cuda_array_interface__"));
  if (!interface.get("mask", nb::none()).is_none())
    fail_data("an array on the GPU must mark missing values as NaN");
  const auto type = nb::cast<std::string>(interface["typestr"]);
  const nb::object byte_strides = interface.get("strides", nb::none());
  std::vector<std::int64_t> strides;
  if (!byte_strides.is_none()) strides = nb::cast<std::vector<std::int64_t>>(byte_strides);
  const std::int64_t size = type == "<f8" ? sizeof(double) : sizeof(float);
  const bool whole = std::ranges::all_of(strides, [&](std::int64_t stride) { return stride % size == 0; });
  for (std::int64_t& stride : strides) stride /= size;
  const void* address = PyLong_AsVoidPtr(nb::int_(nb::object(interface["data"][0])).ptr());
  DeviceArray array =
      describe(address, type, nb::cast<std::vector<std::int64_t>>(interface["shape"]), strides);
  if (!whole) fail_data("the strides of an array on the GPU must be whole elements; copy it there");
  array.owner = owner;
  return array;
}

DeviceArray from_dlpack(const Tensor& tensor) {
  const char* type = tensor.dtype() == nb::dtype<float>()    ? "<f4"
                     : tensor.dtype() == nb::dtype<double>() ? "<f8"
                                                             : "";
  DeviceArray array = describe(tensor.data(), type, {tensor.shape_ptr(), tensor.shape_ptr() + tensor.ndim()},
                               {tensor.stride_ptr(), tensor.stride_ptr() + tensor.ndim()});
  array.tensor = tensor;
  return array;
}

template <class Kind>
using Vector = nb::ndarray<Kind, nb::ndim<1>, nb::c_contig, nb::device::cpu>;

/// SciPy's compressed rows.
struct SparseArray {
  Vector<const float> values;
  Vector<const std::int32_t> indices;
  Vector<const std::int64_t> starts;
  std::size_t columns;

  MatrixView view() const {
    if (starts.size() == 0 || values.size() != indices.size() ||
        std::cmp_greater(starts(starts.size() - 1), values.size())) {
      fail_data("the sparse matrix is damaged: its arrays do not agree in length");
    }
    return sparse_view(values.data(), indices.data(), starts.data(), starts.size() - 1, columns);
  }
};

// Set once at import, and never released.
nb::handle numpy_empty;
nb::handle numpy_float32;

}  // namespace

Borrowed::Borrowed(nb::handle array) {
  if (PyObject_CheckBuffer(array.ptr()) == 0) {
    described_ = nb::isinstance<SparseArray>(array) ? nb::cast<const SparseArray&>(array).view()
                                                    : nb::cast<const DeviceArray&>(array).view;
  } else if (PyObject_GetBuffer(array.ptr(), &buffer_, PyBUF_RECORDS_RO) != 0) {
    throw nb::python_error();
  }
}

std::optional<MatrixView> Borrowed::readable_matrix() const {
  if (described_ || buffer_.ndim != 2) return described_;
  // NumPy marks an array that is unaligned or of another byte order with a prefix.
  const std::string_view format = buffer_.format;
  if ((format != "f" && format != "d") || buffer_.strides[0] < 0 || buffer_.strides[1] < 0) return {};
  const auto count = [](Py_ssize_t value) { return static_cast<std::size_t>(value); };
  return MatrixView{format == "f" ? Elements(static_cast<const float*>(buffer_.buf))
                                  : Elements(static_cast<const double*>(buffer_.buf)),
                    count(buffer_.shape[0]), count(buffer_.shape[1]),
                    count(buffer_.strides[0] / buffer_.itemsize),
                    count(buffer_.strides[1] / buffer_.itemsize)};
}

MatrixView Borrowed::matrix() const {
  if (const std::optional<MatrixView> view = readable_matrix()) return *view;
  throw nb::type_error("expected a matrix of float32 or float64");
}

void Borrowed::check_contiguous(std::string_view format) const {
  if (described_ || buffer_.format != format || PyBuffer_IsContiguous(&buffer_, 'C') == 0) {
    throw nb::type_error("expected a contiguous array of floats in host memory");
  }
}

Dataset borrow_dataset(nb::handle arrays, std::deque<Borrowed>& held) {
  Dataset data{held.emplace_back(arrays[0]).matrix(), held.emplace_back(arrays[1]).values<const float>()};
  if (!arrays[2].is_none()) data.weights = held.emplace_back(arrays[2]).values<const float>();
  if (!arrays[3].is_none()) data.groups = held.emplace_back(arrays[3]).values<const std::uint32_t>();
  if (!arrays[4].is_none()) data.base_margins = held.emplace_back(arrays[4]).values<const float>();
  return data;
}

nb::object new_array(nb::handle shape) { return numpy_empty(shape, numpy_float32); }

nb::object to_array(MatrixView matrix) {
  nb::object array = new_array(nb::make_tuple(matrix.rows, matrix.columns));
  copy_rows(matrix, Borrowed(array).values<float>().data());
  return array;
}

void bind_arrays(nb::module_& module) {
  const nb::module_ numpy = nb::module_::import_("numpy");
  numpy_empty = nb::object(numpy.attr("empty")).release();
  numpy_float32 = numpy.attr("dtype")("float32").release();

  nb::class_<SparseArray>(module, "SparseArray")
      .def(nb::init<Vector<const float>, Vector<const std::int32_t>, Vector<const std::int64_t>,
                    std::size_t>())
      .def_prop_ro("shape",
                   [](const SparseArray& array) { return nb::make_tuple(array.view().rows, array.columns); });
  nb::class_<DeviceArray>(module, "DeviceArray")
      .def_static("from_array_interface", from_array_interface)
      .def_static("from_dlpack", from_dlpack)
      .def_ro("ndim", &DeviceArray::dimensions)
      .def_prop_ro(
          "shape",
          [](const DeviceArray& array) { return nb::make_tuple(array.view.rows, array.view.columns); })
      .def("to_host", [](const DeviceArray& array, std::string_view device) {
        return to_array(copy_to_host(array.view, device));
      });
}

}  // namespace tussock::python

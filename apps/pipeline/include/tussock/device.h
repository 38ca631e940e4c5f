#pragma once

#include <memory>
#include <string_view>

#include "tussock/model.h"

namespace tussock {

/// The back end for Params::device, to pass in TrainOptions and PredictOptions. Null stands for the CPU.
/// Throws a usage Error for an unknown name, and a device Error for a device that cannot be used.
std::shared_ptr<const Backend> open_backend(std::string_view device);

/// Copies a matrix, such as a column of labels, from the memory of that device.
Matrix copy_to_host(MatrixView matrix, std::string_view device = "cuda");

}  // namespace tussock

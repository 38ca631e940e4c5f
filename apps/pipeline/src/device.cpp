// The only place that knows which back ends there are.
#include "tussock/device.h"

#include "cpu/cpu_backend.h"
#include "fail.h"
#include "parse_text.h"
#include "tussock/cuda.h"

namespace tussock {

std::shared_ptr<const Backend> open_backend(std::string_view device) {
  constexpr std::string_view kNumbered = "cuda:";
  if (device == "cpu") return nullptr;
  int card = 0;
  if (device != "cuda" &&
      !(device.starts_with(kNumbered) && parse_number(device.substr(kNumbered.size()), card, 0, 1e6))) {
    fail_usage("device must be cpu, cuda or cuda:N, not \"{}\"", device);
  }
  return open_cuda(card);
}

Matrix copy_to_host(MatrixView matrix, std::string_view device) {
  const std::shared_ptr<const Backend> backend = open_backend(device);
  return backend_or_cpu(backend.get()).device_reader().fetch(matrix, {});
}

}  // namespace tussock

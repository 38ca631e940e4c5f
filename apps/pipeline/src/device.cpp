// The only place that knows which back ends were built.
#include "tussock/device.h"

#include "fail.h"

namespace tussock {

std::shared_ptr<const Backend> open_backend(std::string_view device) {
  if (device == "cpu") return nullptr;
  if (device != "cuda" && !device.starts_with("cuda:")) {
    fail_usage("device must be cpu, cuda or cuda:N, not \"{}\"", device);
  }
  throw Error(Error::Kind::device, "this build has no CUDA back end; pass --device cpu");
}

}  // namespace tussock

#include "card.h"
#include "fail.h"

namespace tussock::cuda {

std::unique_ptr<Device> open_card(int /*card*/, Profile* /*profile*/) {
  fail_device("this Tussock was built without CUDA; build it where nvcc is on the PATH, or use device cpu");
}

}  // namespace tussock::cuda

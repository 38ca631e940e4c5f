#include "card.h"
#include "fail.h"

namespace tussock::cuda {

int count_cards() {
  fail_device("this Tussock was built without CUDA; build it where nvcc is on the PATH, or use device cpu");
}

std::unique_ptr<Device> open_card(int /*card*/, Profile* /*profile*/) {
  count_cards();
  return nullptr;
}

}  // namespace tussock::cuda

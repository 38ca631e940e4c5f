#include "card.h"
#include "jobs.h"
#include "tussock/cuda.h"

namespace tussock {

int count_cuda_cards() { return cuda::count_cards(); }

std::shared_ptr<const Backend> open_cuda(int card) {
  cuda::open_card(card);  // Fails now, before any data is read.
  return cuda::make_backend([card] { return cuda::open_card(card); });
}

}  // namespace tussock

// An emulated card, under the real back end. It shows nothing about speed or the ordering of memory.
#pragma once

#include <map>
#include <mutex>

#include "cuda/emulated_block.h"
#include "tussock/model.h"

namespace tussock::testing {

/// Small, so that little data fills several blocks and tiles.
constexpr cuda::Limits kSmallCard = {2, 256, 128, 15 << 10};
constexpr cuda::Limits kRtx4060 = {24, 1536, 1024, 99 << 10};

struct EmulatedCard {
  explicit EmulatedCard(unsigned seed = 0, cuda::Limits card_limits = kSmallCard, std::size_t bytes = 8 << 20)
      : limits(card_limits), memory(bytes), runner(seed) {}

  cuda::Limits limits;
  std::size_t memory;
  BlockRunner runner;
  std::recursive_mutex turn;

  // What has happened so far.
  std::map<const std::byte*, std::size_t> allocations;
  std::size_t allocated = 0;
  std::size_t most_allocated = 0;
  std::size_t waits = 0;
  std::map<std::string, std::size_t> launches;
};

std::unique_ptr<cuda::Device> open_emulated(const std::shared_ptr<EmulatedCard>& card);

std::shared_ptr<const Backend> emulated_backend(const std::shared_ptr<EmulatedCard>& card);

}  // namespace tussock::testing

#include "cuda/emulator.h"

#include <algorithm>

#include "jobs.h"

namespace tussock::testing {
namespace {

constexpr std::size_t kSharedBytesWithoutAsking = 48 << 10;
constexpr std::size_t kMostArgumentBytes = 4096;

void require(bool holds, const char* rule) {
  if (!holds) throw std::logic_error(rule);
}

class EmulatedDevice final : public cuda::Device {
 public:
  explicit EmulatedDevice(std::shared_ptr<EmulatedCard> card) : card_(std::move(card)), turn_(card_->turn) {}

  cuda::Limits limits() const override { return card_->limits; }
  std::size_t free_bytes() const override { return card_->memory - card_->allocated; }

  std::shared_ptr<std::byte> allocate(std::size_t bytes) override {
    require(bytes <= free_bytes(), "an allocation must fit");
    auto* memory = new std::byte[bytes];
    std::fill_n(memory, bytes, kPoison);
    card_->allocations[memory] = bytes;
    card_->allocated += bytes;
    card_->most_allocated = std::max(card_->most_allocated, card_->allocated);
    return {memory, [card = card_, bytes](const std::byte* freed) {
              const std::lock_guard turn(card->turn);
              card->allocations.erase(freed);
              card->allocated -= bytes;
              delete[] freed;
            }};
  }

  void copy_in(void* device, const void* host, std::size_t bytes) override {
    require_allocated(device, bytes);
    std::memcpy(device, host, bytes);
    ++card_->waits;
  }

  void copy_out(void* host, const void* device, std::size_t bytes) override {
    require_allocated(device, bytes);
    std::memcpy(host, device, bytes);
    ++card_->waits;
  }

  void clear(void* device, std::size_t bytes) override {
    require_allocated(device, bytes);
    std::memset(device, 0, bytes);
  }

 private:
  void accept_address(const void* address) override { require_allocated(address, 0); }

  void queue(const cuda::Launch& launch) override {
    std::visit([&](const auto& chosen) { run(chosen, launch.grid); }, launch.kernel);
  }

  void require_allocated(const void* address, std::size_t bytes) const {
    require(!is_recording(), "a recording may only launch");
    const auto* first = static_cast<const std::byte*>(address);
    const auto after = card_->allocations.upper_bound(first);
    require(after != card_->allocations.begin() &&
                first + bytes <= std::prev(after)->first + std::prev(after)->second,
            "device memory must lie in an allocation");
  }

  template <class KernelType>
  void run(const KernelType& kernel, const cuda::Grid& grid) {
    static_assert(std::is_trivially_copyable_v<KernelType> && sizeof(KernelType) <= kMostArgumentBytes);
    require(grid.blocks > 0 && grid.blocks < std::size_t{1} << 31, "a grid must have 1 to 2^31 - 1 blocks");
    require(
        grid.threads > 0 && grid.threads % cuda::kWarp == 0 && grid.threads <= cuda::kMostThreads<KernelType>,
        "a block must be whole warps, within the kernel's launch bounds");
    const bool asked_for_more = std::is_same_v<KernelType, cuda::BuildHistograms>;
    require(grid.shared_bytes <= card_->limits.shared_bytes_per_block &&
                (asked_for_more || grid.shared_bytes <= kSharedBytesWithoutAsking),
            "shared memory must fit");
    ++card_->launches[KernelType::kName];
    card_->runner.run(grid, [&](EmulatedBlock& block) { kernel(block); });
  }

  std::shared_ptr<EmulatedCard> card_;
  std::lock_guard<std::recursive_mutex> turn_;
};

}  // namespace

std::unique_ptr<cuda::Device> open_emulated(const std::shared_ptr<EmulatedCard>& card) {
  return std::make_unique<EmulatedDevice>(card);
}

std::shared_ptr<const Backend> emulated_backend(const std::shared_ptr<EmulatedCard>& card) {
  return cuda::make_backend([card] { return open_emulated(card); });
}

}  // namespace tussock::testing

// Runs a kernel's own source on the CPU, with a fiber for each thread of a block.
//
// A warp runs as far ahead of the others as barriers let it, and warps and lanes take their turns in a
// shuffled order, so a missing barrier shows as a wrong result. A missing atomic cannot: fibers never
// overlap.
#pragma once

#include <functional>
#include <memory>
#include <random>
#include <set>
#include <source_location>
#include <string>
#include <utility>

#include "device.h"

namespace tussock::testing {

constexpr std::byte kPoison{0xa5};

/// A call of sync(), by file and line.
using Barrier = std::pair<std::string_view, unsigned>;

class BlockRunner;

class EmulatedBlock {
 public:
  EmulatedBlock(BlockRunner& runner, const cuda::Grid& grid, std::uint32_t index, std::uint32_t thread)
      : runner_(runner), grid_(grid), index_(index), thread_(thread) {}

  std::uint32_t thread() const { return thread_; }
  std::uint32_t threads() const { return grid_.threads; }
  std::uint32_t index() const { return index_; }
  std::uint32_t count() const { return grid_.blocks; }

  void sync(std::source_location where = std::source_location::current());

  template <class T>
  T shuffle(const T& value, std::uint32_t lane) {
    static_assert(sizeof(T) <= sizeof(Parcel));
    std::memcpy(&outbox(), &value, sizeof(T));
    T taken;
    std::memcpy(static_cast<void*>(&taken), &exchange()[lane], sizeof(T));
    return taken;
  }

  std::uint32_t ballot(bool flag) {
    outbox().bytes[0] = std::byte{flag};
    const cuda::Span<Parcel> parcels = exchange();
    std::uint32_t bits = 0;
    for (std::uint32_t lane = 0; lane < cuda::kWarp; ++lane)
      bits |= std::to_integer<std::uint32_t>(parcels[lane].bytes[0]) << lane;
    return bits;
  }

  template <class T>
  T atomic_add(T& target, T value) const {
    using Unsigned = std::make_unsigned_t<T>;
    return std::exchange(target,
                         static_cast<T>(static_cast<Unsigned>(target) + static_cast<Unsigned>(value)));
  }
  void atomic_max(std::uint32_t& target, std::uint32_t value) const { target = larger(target, value); }
  void atomic_min(std::uint64_t& target, std::uint64_t value) const { target = smaller(target, value); }

  template <class T>
  cuda::Span<T> shared(std::size_t offset, std::size_t size) const {
    return {reinterpret_cast<T*>(shared_bytes().part(offset, size * sizeof(T)).data), size};
  }

  struct Parcel {
    std::byte bytes[64];
  };

 private:
  Parcel& outbox();
  /// Waits for the warp, and returns what each lane put in its outbox.
  cuda::Span<Parcel> exchange();
  cuda::Span<std::byte> shared_bytes() const;

  BlockRunner& runner_;
  const cuda::Grid& grid_;
  std::uint32_t index_;
  std::uint32_t thread_;
  std::uint32_t exchanges_ = 0;
};

class BlockRunner {
 public:
  explicit BlockRunner(unsigned seed);
  ~BlockRunner();

  /// Runs the blocks one after another in a shuffled order. Throws if the threads of one part ways at a
  /// barrier or a shuffle, or an index is out of bounds.
  void run(const cuda::Grid& grid, const std::function<void(EmulatedBlock&)>& kernel);

  std::set<Barrier> barriers_seen;
  Barrier removed_barrier;

 private:
  friend class EmulatedBlock;
  struct Fiber;

  void run_block();
  void run_warp(std::uint32_t warp);

  std::minstd_rand random_;
  std::vector<std::unique_ptr<Fiber>> fibers_;
  std::vector<std::byte> shared_;
  /// Two sets take turns, so that a lane can fill its next while others still read its last.
  std::vector<EmulatedBlock::Parcel> parcels_[2];
  const cuda::Grid* grid_ = nullptr;
  const std::function<void(EmulatedBlock&)>* kernel_ = nullptr;
  std::uint32_t index_ = 0;
  std::exception_ptr failure_;
};

}  // namespace tussock::testing

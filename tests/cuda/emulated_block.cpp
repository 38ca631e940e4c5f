#include "cuda/emulated_block.h"

#include <algorithm>
#include <boost/context/fiber.hpp>
#include <numeric>

namespace tussock::testing {
namespace {

using cuda::kWarp;

constexpr std::size_t kStackBytes = 128 << 10;

enum class Stop { finished, barrier, exchange };

std::vector<std::uint32_t> shuffled(std::size_t count, std::minstd_rand& random) {
  std::vector<std::uint32_t> order(count);
  std::iota(order.begin(), order.end(), 0);
  std::ranges::shuffle(order, random);
  return order;
}

}  // namespace

/// Runs its thread of one block after another, until there is no kernel.
struct BlockRunner::Fiber {
  Fiber(BlockRunner& runner, std::uint32_t thread)
      : self(std::allocator_arg, boost::context::fixedsize_stack(kStackBytes),
             [&runner, thread, this](auto&& from) {
               scheduler = std::forward<decltype(from)>(from);
               while (runner.kernel_ != nullptr) {
                 try {
                   EmulatedBlock block(runner, *runner.grid_, runner.index_, thread);
                   (*runner.kernel_)(block);
                 } catch (const std::exception&) {
                   runner.failure_ = std::current_exception();
                 }
                 pause(Stop::finished);
               }
               return std::move(scheduler);
             }) {}

  void resume() { self = std::move(self).resume(); }

  void pause(Stop reason, unsigned at_line = 0) {
    stop = reason;
    line = at_line;
    scheduler = std::move(scheduler).resume();
  }

  bool stopped_like(const Fiber& other) const { return stop == other.stop && line == other.line; }

  Stop stop = Stop::finished;
  unsigned line = 0;
  boost::context::fiber scheduler;
  boost::context::fiber self;
};

void EmulatedBlock::sync(std::source_location where) {
  if (where.line() == runner_.removed_barrier.second && where.file_name() == runner_.removed_barrier.first)
    return;
  if (thread_ == 0) runner_.barriers_seen.emplace(where.file_name(), where.line());
  runner_.fibers_[thread_]->pause(Stop::barrier, where.line());
}

EmulatedBlock::Parcel& EmulatedBlock::outbox() { return runner_.parcels_[exchanges_ % 2][thread_]; }

cuda::Span<EmulatedBlock::Parcel> EmulatedBlock::exchange() {
  runner_.fibers_[thread_]->pause(Stop::exchange);
  return {&runner_.parcels_[exchanges_++ % 2][thread_ - thread_ % kWarp], kWarp};
}

cuda::Span<std::byte> EmulatedBlock::shared_bytes() const {
  return {runner_.shared_.data(), runner_.shared_.size()};
}

BlockRunner::BlockRunner(unsigned seed) : random_(seed + 1) {}

BlockRunner::~BlockRunner() {
  // Destroying a fiber unwinds it with an exception, which the address sanitizer cannot follow.
  kernel_ = nullptr;
  for (const auto& fiber : fibers_) {
    if (fiber->stop == Stop::finished) fiber->resume();
  }
}

void BlockRunner::run(const cuda::Grid& grid, const std::function<void(EmulatedBlock&)>& kernel) {
  if (failure_) std::rethrow_exception(failure_);
  grid_ = &grid;
  kernel_ = &kernel;
  while (fibers_.size() < grid.threads) fibers_.push_back(std::make_unique<Fiber>(*this, fibers_.size()));
  for (auto& parcels : parcels_) parcels.resize(fibers_.size());
  for (const std::uint32_t index : shuffled(grid.blocks, random_)) {
    index_ = index;
    shared_.assign(grid.shared_bytes, kPoison);
    run_block();
  }
}

void BlockRunner::run_block() {
  do {
    for (const std::uint32_t warp : shuffled(grid_->threads / kWarp, random_)) run_warp(warp);
    for (std::uint32_t thread = kWarp; thread < grid_->threads; thread += kWarp) {
      if (!fibers_[thread]->stopped_like(*fibers_[0]))
        throw std::logic_error("warps reached different barriers");
    }
  } while (fibers_[0]->stop == Stop::barrier);
}

void BlockRunner::run_warp(std::uint32_t warp) {
  const auto lanes = std::span(fibers_).subspan(warp * kWarp, kWarp);
  do {
    // An odd stride visits every lane once.
    const std::uint32_t start = random_();
    const std::uint32_t stride = start >> 8 | 1;
    for (std::uint32_t turn = 0; turn < kWarp; ++turn) lanes[(start + turn * stride) % kWarp]->resume();
    if (failure_) std::rethrow_exception(failure_);
    for (const auto& lane : lanes) {
      if (!lane->stopped_like(*lanes[0])) throw std::logic_error("the lanes of a warp parted ways");
    }
  } while (lanes[0]->stop == Stop::exchange);
}

}  // namespace tussock::testing

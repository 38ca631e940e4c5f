// The only file that nvcc compiles: the Block of a real card, and a __global__ function for each kernel.
#include "card.h"

namespace tussock::cuda {
namespace {

constexpr unsigned kAllLanes = ~0U;

/// CUDA's 64-bit atomics take only this type. Two's complement makes it serve for signed sums too.
using AtomicWord = unsigned long long;

struct CardBlock {
  TUSSOCK_DEVICE std::uint32_t thread() const { return threadIdx.x; }
  TUSSOCK_DEVICE std::uint32_t threads() const { return blockDim.x; }
  TUSSOCK_DEVICE std::uint32_t index() const { return blockIdx.x; }
  TUSSOCK_DEVICE std::uint32_t count() const { return gridDim.x; }
  TUSSOCK_DEVICE void sync() const { __syncthreads(); }
  TUSSOCK_DEVICE std::uint32_t ballot(bool flag) const { return __ballot_sync(kAllLanes, flag); }

  template <class T>
  TUSSOCK_DEVICE T shuffle(const T& value, std::uint32_t lane) const {
    struct Words {
      std::uint32_t parts[sizeof(T) / sizeof(std::uint32_t)];
    };
    auto words = same_bits<Words>(value);
    TUSSOCK_UNROLL
    for (std::uint32_t& part : words.parts) part = __shfl_sync(kAllLanes, part, lane);
    return same_bits<T>(words);
  }

  template <class T>
  TUSSOCK_DEVICE T atomic_add(T& target, T value) const {
    if constexpr (sizeof(T) == sizeof(AtomicWord)) {
      return static_cast<T>(
          atomicAdd(reinterpret_cast<AtomicWord*>(&target), static_cast<AtomicWord>(value)));
    } else {
      return atomicAdd(&target, value);
    }
  }
  TUSSOCK_DEVICE void atomic_max(std::uint32_t& target, std::uint32_t value) const {
    atomicMax(&target, value);
  }
  TUSSOCK_DEVICE void atomic_min(std::uint64_t& target, std::uint64_t value) const {
    atomicMin(reinterpret_cast<AtomicWord*>(&target), static_cast<AtomicWord>(value));
  }

  template <class T>
  TUSSOCK_DEVICE Span<T> shared(std::size_t offset, std::size_t size) const {
    extern __shared__ __align__(16) unsigned char memory[];
    return {reinterpret_cast<T*>(memory + offset), size};
  }
};

/// The bounds leave registers for at least this many threads on a processor.
constexpr std::uint32_t kLeastResidentThreads = 512;

template <class KernelType>
__global__ void __launch_bounds__(kMostThreads<KernelType>,
                                  ceil_divide(kLeastResidentThreads, kMostThreads<KernelType>))
    run(const __grid_constant__ KernelType kernel) {
  CardBlock block;
  kernel(block);
}

template <class KernelType>
const void* entry_point_of(const KernelType& /*kernel*/) {
  return reinterpret_cast<const void*>(&run<KernelType>);
}

}  // namespace

const void* entry_point(const Kernel& kernel) {
  return std::visit([](const auto& chosen) { return entry_point_of(chosen); }, kernel);
}

}  // namespace tussock::cuda

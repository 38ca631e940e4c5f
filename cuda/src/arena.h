// A job's arrays are carved from one allocation by one function, which first runs dry to learn the size. The
// memory plan therefore cannot drift from what is allocated.
#pragma once

#include "device.h"

namespace tussock::cuda {

class Arena {
 public:
  /// Without memory it only counts, and hands out arrays that must not be used.
  explicit Arena(std::byte* memory = nullptr) : memory_(memory) {}

  template <class T>
  void carve(Span<T>& array, std::size_t size) {
    constexpr std::size_t kAlignment = 256;
    array = {memory_ == nullptr ? nullptr : reinterpret_cast<T*>(memory_ + used_), size};
    used_ += ceil_divide(size * sizeof(T), kAlignment) * kAlignment;
  }

  std::size_t used() const { return used_; }

 private:
  std::byte* memory_;
  std::size_t used_ = 0;
};

using Carving = std::function<void(Arena&)>;

inline std::size_t bytes_for(const Carving& carving) {
  Arena dry;
  carving(dry);
  return dry.used();
}

/// The free memory, less what the driver takes for kernels and graphs once they are used.
std::size_t usable_bytes(const Device& device);

/// Throws a device Error, with the bytes needed and free, if the arrays do not fit.
std::shared_ptr<std::byte> allocate(Device& device, const Carving& carving);

}  // namespace tussock::cuda

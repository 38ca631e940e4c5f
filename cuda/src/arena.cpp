#include "arena.h"

#include "fail.h"

namespace tussock::cuda {

std::size_t usable_bytes(const Device& device) {
  constexpr std::size_t kMostReserve = std::size_t{128} << 20;
  const std::size_t free = device.free_bytes();
  return free - smaller(free / 16, kMostReserve);
}

std::shared_ptr<std::byte> allocate(Device& device, const Carving& carving) {
  const std::size_t needed = bytes_for(carving);
  if (needed > device.free_bytes()) {
    fail_device(
        "the CUDA card has too little memory: {} bytes are needed and {} are free; use fewer rows, features "
        "or leaves, or device cpu",
        needed, device.free_bytes());
  }
  std::shared_ptr<std::byte> memory = device.allocate(needed);
  Arena arena(memory.get());
  carving(arena);
  return memory;
}

}  // namespace tussock::cuda

#pragma once

#include <cstdint>
#include <memory>
#include <vector>

#include "tussock/matrix.h"

namespace tussock {

struct Survey {
  static constexpr std::uint64_t kNoCell = ~std::uint64_t{0};

  std::vector<std::uint32_t> has_missing;  ///< By column.
  std::uint64_t first_infinite = kNoCell;  ///< As row * columns + column.
};

/// The little that the host must learn of a matrix in a device's memory.
class DeviceReader {
 public:
  virtual ~DeviceReader() = default;
  virtual Survey survey(MatrixView features) const = 0;
  /// Copies the listed rows, or all if there is no list, to the host.
  virtual Matrix fetch(MatrixView features, std::span<const std::size_t> rows) const = 0;
  /// Copies the listed rows to a row-major matrix on the device.
  virtual std::shared_ptr<const float> take_rows(MatrixView features,
                                                 std::span<const std::size_t> rows) const = 0;
};

[[noreturn]] void refuse_device_memory();

inline void require_on_host(MatrixView features) {
  if (features.data.on_device) refuse_device_memory();
}

}  // namespace tussock

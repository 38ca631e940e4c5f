#pragma once

#include "data/buffer.h"
#include "data/cuts.h"

namespace tussock {

/// Calls action(Code{}) with the type of the codes: 16 bits if they are long, and otherwise a byte.
template <class Action>
auto with_code_type(bool long_codes, const Action& action) {
  return long_codes ? action(std::uint16_t{}) : action(std::uint8_t{});
}

/// The bin code of every value, feature by feature.
class CodedColumns {
 public:
  CodedColumns(MatrixView features, const Cuts& cuts, int threads);

  std::size_t rows() const { return rows_; }
  /// In codes, from one column to the next.
  std::size_t stride() const { return stride_; }
  bool long_codes() const { return long_codes_; }

  template <class Code>
  const Code* column(std::size_t feature) const {
    return reinterpret_cast<const Code*>(bytes_.data()) + feature * stride_;
  }

 private:
  std::size_t rows_;
  std::size_t stride_;
  bool long_codes_;
  Buffer<std::byte> bytes_;
};

}  // namespace tussock

#pragma once

#include "data/coded_columns.h"
#include "parallel/parallel.h"

namespace tussock {

/// The same codes as CodedColumns, row by row; none unless all are dense.
class CodedRows {
 public:
  CodedRows(const CodedColumns& columns, std::size_t features, int threads)
      : bytes_(columns.all_dense() ? columns.rows() * features * (columns.long_codes() ? 2 : 1) : 0) {
    if (!columns.all_dense()) return;
    constexpr std::size_t kBlockRows = 256;
    with_code_type(columns.long_codes(), [&]<class Code>(Code) {
      parallel_blocks(columns.rows(), kBlockRows, threads, [&](std::size_t begin, std::size_t end, int) {
        for (std::size_t feature = 0, stride = features; feature < stride; ++feature) {
          const Code* from = columns.column<Code>(feature);
          Code* to = reinterpret_cast<Code*>(bytes_.data()) + feature;
          for (std::size_t row = begin; row < end; ++row) to[row * stride] = from[row];
        }
      });
    });
  }

  template <class Code>
  const Code* data() const {
    return reinterpret_cast<const Code*>(bytes_.data());
  }

 private:
  Buffer<std::byte> bytes_;
};

}  // namespace tussock

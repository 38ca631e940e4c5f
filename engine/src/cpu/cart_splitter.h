#pragma once

#include "data/coded_rows.h"
#include "train/cart_builder.h"

namespace tussock::cpu {

/// One thread's search for CART splits.
class CartSplitter {
 public:
  virtual ~CartSplitter() = default;
  /// Finds the node's best split and partitions its samples by it.
  virtual CartSplit split(const CartNode& node, Samples& samples,
                          std::span<const std::uint32_t> feature_order) = 0;
};

std::unique_ptr<CartSplitter> make_cart_splitter(const ForestJob& job, const CodedColumns& columns,
                                                 const CodedRows& rows);

}  // namespace tussock::cpu

#pragma once

#include <memory>

#include "tussock/matrix.h"

namespace tussock {

/// Keeps the bins of one feature matrix between calls of train(), which threads may make at once. The matrix
/// and its schema must stay as they are.
class BinCache {
 public:
  explicit BinCache(MatrixView features);

  struct Content;
  /// Null unless these are the features that it was made for.
  Content* content_for(MatrixView features) const;

 private:
  MatrixView features_;
  std::shared_ptr<Content> content_;
};

}  // namespace tussock

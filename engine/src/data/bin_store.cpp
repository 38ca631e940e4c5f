#include "data/bin_store.h"

namespace tussock {

BinCache::BinCache(MatrixView features) : features_(features), content_(std::make_shared<Content>()) {}

BinCache::Content* BinCache::content_for(MatrixView features) const {
  const auto identity = [](MatrixView view) {
    return std::tuple(view.data.address, view.rows, view.columns, view.row_stride, view.column_stride,
                      view.sparse.row_starts, view.is_sparse() && view.sparse.absent != 0);
  };
  return identity(features) == identity(features_) ? content_.get() : nullptr;
}

}  // namespace tussock

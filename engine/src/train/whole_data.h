// A forest's trees each need every row, so processes that grow one first pool their rows.
#pragma once

#include "parallel/processes.h"
#include "tussock/sparse.h"
#include "tussock/train.h"

namespace tussock {

class WholeData {
 public:
  /// Throws a data Error, before it takes any memory, if the rows would not fit on some machine.
  WholeData(const Dataset& own, const Processes& processes);

  Dataset dataset() const {
    return {is_sparse_ ? MatrixView(sparse_) : MatrixView(dense_), labels_, weights_};
  }

 private:
  bool is_sparse_;
  Matrix dense_;
  SparseMatrix sparse_;
  std::vector<float> labels_;
  std::vector<float> weights_;
};

/// Every process's trees, by rank.
std::vector<Tree> gather_trees(std::vector<Tree> own, const Processes& processes);

}  // namespace tussock

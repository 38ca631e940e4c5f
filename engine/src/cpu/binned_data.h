#pragma once

#include <functional>
#include <numeric>

#include "cpu/panels.h"

namespace tussock::cpu {

/// What every boosted tree of a training run reads.
struct BinnedData {
  BinnedData(MatrixView features, const Cuts& feature_cuts, int threads, const Processes& holders = {},
             const std::function<void()>& on_binned = {})
      : cuts(feature_cuts),
        columns([&] {
          CodedColumns coded(features, cuts, threads, holders);
          if (on_binned) on_binned();
          return coded;
        }()),
        panels(columns, cuts, threads, holders),
        all_rows(features.rows) {
    std::iota(all_rows.data(), all_rows.data() + features.rows, 0);
  }

  Cuts cuts;
  CodedColumns columns;
  Panels panels;
  Buffer<std::uint32_t> all_rows;  ///< 0, 1, 2, ...
};

}  // namespace tussock::cpu

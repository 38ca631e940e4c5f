// Quantile cuts: where each feature's values are divided into bins.
#pragma once

#include <cstdint>
#include <vector>

#include "data/device_reader.h"
#include "parallel/processes.h"
#include "tussock/schema.h"

namespace tussock {

/// A value's code is the number of thresholds that are not above it, so codes up to b are exactly the values
/// below thresholds[b]. In a feature with missing values the first threshold is minus infinity: NaN, which
/// compares false, is then alone in code 0.
struct FeatureCuts {
  std::vector<float> thresholds;
  bool has_missing = false;
  bool categorical = false;  ///< Then every category has a bin, in order.

  std::uint32_t code_of(float value) const;
  std::uint32_t bins() const { return thresholds.size() + 1; }
};

using Cuts = std::vector<FeatureCuts>;

constexpr std::uint32_t kMostByteBins = 256;

struct Binning {
  std::uint32_t max_bin;
  /// Makes bins ever smaller towards both ends, down to single values, so that a rare class out there can be
  /// split off.
  bool fine_tails = false;
};

/// A feature with at most `max_bin` distinct values gets a bin for each; otherwise bins hold about equal
/// numbers of rows. The missing bin is extra, unless it would be the 257th or 65,537th. Thresholds lie
/// midway between values. Throws a data Error that names the first infinite value, or a value that is no
/// category. Features in a device's memory need its `reader`. The rows of all `holders` count.
Cuts find_cuts(MatrixView features, const Schema& schema, Binning binning, int threads,
               const DeviceReader* reader = nullptr, const Processes& holders = {});

/// True if some feature's codes do not fit a byte.
bool needs_long_codes(const Cuts& cuts);

}  // namespace tussock

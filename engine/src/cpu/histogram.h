#pragma once

#include "core/fixed_point.h"
#include "cpu/panels.h"

namespace tussock::cpu {

/// In rows; about the time that main memory takes to answer.
constexpr std::size_t kLookAhead = 24;

/// Adds row_bins[row] to the row's code of each column in the group. `raw` has the group's columns
/// FeatureGroup::raw_stride slots apart. `rows` lies in a Buffer, since it is read ahead.
void add_to_histogram(const FeatureGroup& group, BinKind kind, const std::int64_t* row_bins,
                      std::span<const std::uint32_t> rows, std::int64_t* raw);

/// Moves each bundle's sums to its features' own raw histograms.
void take_bundles_apart(const FeatureGroup& group, BinKind kind, std::int64_t* raw);

}  // namespace tussock::cpu

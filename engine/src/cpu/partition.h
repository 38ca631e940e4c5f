#pragma once

#include <span>

#include "core/split.h"
#include "data/coded_columns.h"

namespace tussock::cpu {

/// Writes the rows whose code for `feature` is in `left_codes` to `out`, then the others, each in their
/// order, and returns how many went left. `out` may be rows.data(). `scratch` is a Buffer as long as `rows`.
std::size_t partition_rows(const CodedColumns& columns, std::size_t feature, CodeRange left_codes,
                           std::span<const std::uint32_t> rows, std::uint32_t* out, std::uint32_t* scratch);

}  // namespace tussock::cpu

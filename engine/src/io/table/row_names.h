// Columns that say which row this is, and nothing about it. Trees would learn the order of the file from
// them, which scores well in a random split and is useless afterwards.
#pragma once

#include <span>

#include "tussock/table.h"

namespace tussock::table {

/// Changes the use of an unnamed index, and of ids, counters and clocks that are known by both name and
/// values, from `feature` to `skip`, with a note. The latter stay if they are the only features.
void leave_out_row_names(const TableFile& file, std::span<ColumnUse> uses, const NoteSink& notes);

}  // namespace tussock::table

// What is decided before the rows are parsed: the decimal mark, and where each column goes.
#pragma once

#include <span>
#include <vector>

#include "io/table/shards.h"

namespace tussock::table {

/// Whether the cells decide how the column is stored.
inline bool is_open(ColumnUse use) { return use == ColumnUse::feature || use == ColumnUse::exact_or_text; }

/// What an open use comes to, once it is known whether the column is numeric.
inline ColumnUse settle(ColumnUse open, bool numeric) {
  if (open == ColumnUse::feature) return numeric ? ColumnUse::number : ColumnUse::category;
  return numeric ? ColumnUse::exact : ColumnUse::text;
}

/// Settles the open uses by the first rows. The whole column has the last word, once it has been read.
std::vector<ColumnUse> guess_uses(const Shards& shards, std::span<const ColumnUse> uses);

/// The mark that the first telling numbers use. Throws if numbers could be read both ways and none tells.
char find_decimal_mark(const Shards& shards, std::span<const ColumnUse> uses);

}  // namespace tussock::table

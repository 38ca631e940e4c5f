// Rows that belong together: a recording, a group, a query.
#pragma once

#include <array>
#include <cstdint>
#include <span>
#include <vector>

#include "tussock/params.h"

namespace tussock {

/// The rows of each unit, in the order of the units' numbers, which may have gaps. Rows keep their order.
class UnitRows {
 public:
  explicit UnitRows(std::span<const std::uint32_t> units);

  std::size_t size() const { return starts_.size() - 1; }
  std::span<const std::uint32_t> operator[](std::size_t unit) const {
    return std::span(rows_).subspan(starts_[unit], starts_[unit + 1] - starts_[unit]);
  }

 private:
  std::vector<std::size_t> starts_;
  std::vector<std::uint32_t> rows_;
};

/// Deals rows into parts of about the given `shares`, and returns each row's part. Rows of one unit stay
/// together, and every class is spread as evenly as that allows. `classes` holds each row's position among
/// `class_count`, and is not read if that is 0.
std::vector<std::uint32_t> deal_units(std::span<const std::uint32_t> units, std::span<const float> classes,
                                      std::size_t class_count, std::span<const double> shares,
                                      std::uint64_t key);

/// The rows to train on, and those that early stopping holds out: Params::validation_fraction of them, dealt
/// as above. Without `units` each row is its own. Throws a data Error if either part would be empty.
std::array<std::vector<std::size_t>, 2> hold_out_rows(std::size_t rows, std::span<const std::uint32_t> units,
                                                      std::span<const float> classes, std::size_t class_count,
                                                      const Params& params);

}  // namespace tussock

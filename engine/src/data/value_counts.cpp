#include "data/value_counts.h"

#include <hwy/contrib/sort/vqsort.h>

#include <algorithm>
#include <array>
#include <cmath>

#include "core/elementary.h"
#include "core/random.h"
#include "parallel/parallel.h"

namespace tussock {
namespace {

void note_value(Survey& survey, float value, std::size_t row, std::size_t column) {
  survey.has_missing[column] |= is_missing(value) ? 1 : 0;
  if (std::isinf(value))
    survey.first_infinite = std::min(survey.first_infinite, row * survey.has_missing.size() + column);
}

bool all_finite(Elements values, std::size_t count) {
  int unusual = 0;
  for (std::size_t at = 0; at < count; ++at) unusual |= static_cast<int>(!(std::abs(values[at]) < INFINITY));
  return unusual == 0;
}

Survey survey_dense(MatrixView features, int threads) {
  std::vector<Survey> parts(threads, {std::vector<std::uint32_t>(features.columns)});
  const std::size_t block_rows = std::max<std::size_t>(16, (1 << 12) / features.columns);
  parallel_blocks(features.rows, 16 * block_rows, threads,
                  [&](std::size_t begin, std::size_t end, int worker) {
                    for (std::size_t first = begin; first < end; first += block_rows) {
                      const MatrixView block = features.slice(first, std::min(block_rows, end - first));
                      const bool is_packed = block.column_stride == 1 && block.row_stride == block.columns;
                      if (is_packed && all_finite(block.data, block.rows * block.columns)) continue;
                      for (std::size_t column = 0; column < block.columns; ++column) {
                        // Missing values may be common and come in no order, so they must not cost a branch
                        // each.
                        int missing = 0;
                        int infinite = 0;
                        const Elements values = block.data + column * block.column_stride;
                        for (std::size_t row = 0; row < block.rows; ++row) {
                          missing |= static_cast<int>(is_missing(values[row * block.row_stride]));
                          infinite |= static_cast<int>(std::abs(values[row * block.row_stride]) == INFINITY);
                        }
                        parts[worker].has_missing[column] |= missing;
                        for (std::size_t row = 0; infinite != 0 && row < block.rows; ++row)
                          note_value(parts[worker], block(row, column), first + row, column);
                      }
                    }
                  });
  Survey& all = parts.front();
  for (const Survey& part : parts) {
    all.first_infinite = std::min(all.first_infinite, part.first_infinite);
    std::ranges::transform(all.has_missing, part.has_missing, all.has_missing.begin(), std::bit_or());
  }
  return all;
}

ValueCounts count_distinct(std::vector<std::int32_t> keys) {
  thread_local const hwy::Sorter sorter;
  sorter(keys.data(), keys.size(), hwy::SortAscending());
  // Each distinct key first gets the end of its run, which needs no branch.
  std::vector<std::uint32_t> counts(keys.size());
  std::size_t distinct = 0;
  for (std::size_t at = 0; at < keys.size(); ++at) {
    const bool ends_run = at + 1 == keys.size() || keys[at + 1] != keys[at];
    keys[distinct] = keys[at];
    counts[distinct] = at + 1;
    distinct += ends_run ? 1 : 0;
  }
  keys.resize(distinct);
  counts.resize(distinct);
  // Several columns may wait for the slowest, and few-valued ones are counted over all rows.
  if (2 * distinct < keys.capacity()) keys.shrink_to_fit(), counts.shrink_to_fit();
  for (std::size_t at = distinct; at-- > 1;) counts[at] -= counts[at - 1];
  return {std::move(keys), std::move(counts)};
}

/// In the listed rows, or in all if there is no list.
std::vector<ValueCounts> count_dense(MatrixView features, std::span<const std::size_t> rows,
                                     const DeviceReader* reader) {
  constexpr std::size_t kLookAhead = 16;
  if (features.data.on_device) return count_dense(reader->fetch(features, rows), {}, nullptr);
  const std::size_t samples = rows.empty() ? features.rows : rows.size();
  std::vector<std::vector<std::int32_t>> keys(features.columns, std::vector<std::int32_t>(samples));
  std::vector<std::size_t> sizes(features.columns);
  for (std::size_t sample = 0; sample < samples; ++sample) {
    if (sample + kLookAhead < rows.size())
      __builtin_prefetch(features.slice(rows[sample + kLookAhead], 1).data.address);
    const Elements row = features.slice(rows.empty() ? sample : rows[sample], 1).data;
    for (std::size_t at = 0; at < features.columns; ++at) {
      const float value = row[at * features.column_stride];
      keys[at][sizes[at]] = order_key(value);
      sizes[at] += is_missing(value) ? 0 : 1;
    }
  }
  std::vector<ValueCounts> counted;
  for (std::size_t at = 0; at < features.columns; ++at) {
    keys[at].resize(sizes[at]);
    counted.push_back(count_distinct(std::move(keys[at])));
  }
  return counted;
}

/// A few keys, most of which are found by one probe.
class KeySet {
 public:
  explicit KeySet(std::span<const std::int32_t> keys) : keys_(keys) {
    probed_.fill(kMissing);
    for (const std::int32_t key : keys)
      probed_[place_of(same_bits<std::uint32_t>(key_value(key)))] = same_bits<std::uint32_t>(key_value(key));
  }

  bool covers(MatrixView column) const {
    for (std::size_t row = 0; row < column.rows; ++row) {
      const float value = column.data[row * column.row_stride];
      const auto bits = same_bits<std::uint32_t>(value);
      if (probed_[place_of(bits)] != bits && !is_missing(value) &&
          !std::ranges::binary_search(keys_, order_key(value)))
        return false;
    }
    return true;
  }

 private:
  static constexpr std::uint32_t kMissing = 0x7fc00000;
  static constexpr int kBits = 12;
  static std::uint32_t place_of(std::uint32_t bits) {
    return ((bits ^ bits >> 15) * 0x9e3779b9U) >> (32 - kBits);
  }

  std::span<const std::int32_t> keys_;
  std::array<std::uint32_t, 1 << kBits> probed_;
};

/// Replaces each process's counts by those of all.
void pool(std::vector<ValueCounts>& counted, const Processes& holders, int threads) {
  if (!holders.are_several() || counted.empty()) return;
  // With the key in the high half, a sort brings the counts of equal keys together.
  std::vector<std::vector<std::int64_t>> lists(counted.size());
  for (std::size_t column = 0; column < counted.size(); ++column) {
    const auto& [keys, counts] = counted[column];
    for (std::size_t at = 0; at < keys.size(); ++at)
      lists[column].push_back(std::int64_t{keys[at]} << 32 | counts[at]);
  }
  lists = holders.gather_lists(lists);
  parallel_for(counted.size(), threads, [&](std::size_t column, int) {
    thread_local const hwy::Sorter sorter;
    std::vector<std::int64_t> all;
    for (std::size_t at = column; at < lists.size(); at += counted.size())
      all.insert(all.end(), lists[at].begin(), lists[at].end());
    sorter(all.data(), all.size(), hwy::SortAscending());
    auto& [keys, counts] = counted[column] = {};
    for (const std::int64_t pair : all) {
      if (keys.empty() || keys.back() != pair >> 32) {
        keys.push_back(static_cast<std::int32_t>(pair >> 32));
        counts.push_back(0);
      }
      counts.back() += static_cast<std::uint32_t>(pair);
    }
  });
}

}  // namespace

ValueCounter::ValueCounter(MatrixView features, std::size_t samples, const DeviceReader* reader,
                           const Processes& holders)
    : features_(features),
      reader_(reader),
      holders_(holders),
      share_(holders.share(features.rows)),
      samples_all_(samples >= share_.all) {
  for (std::size_t at = 0; at < samples && !samples_all_; ++at) {
    const std::size_t begin = at * share_.all / samples;
    const std::size_t row =
        begin + random_below(0, at, (at + 1) * share_.all / samples - begin) - share_.first;
    if (row < features.rows) sample_.push_back(row);
  }
  if (!features.is_sparse()) return;
  by_column_ = transpose(features);
  is_sampled_.assign(features.rows, samples_all());
  for (const std::size_t row : sample_) is_sampled_[row] = true;
}

Survey ValueCounter::survey(int threads) const {
  Survey survey =
      features_.rows > 0 ? survey_own(threads) : Survey{std::vector<std::uint32_t>(features_.columns)};
  if (survey.first_infinite != Survey::kNoCell) survey.first_infinite += share_.first * features_.columns;
  std::vector<std::size_t> missing(survey.has_missing.begin(), survey.has_missing.end());
  holders_.sum_each(std::span(missing));
  return {{missing.begin(), missing.end()}, std::ranges::min(holders_.gather_one(survey.first_infinite))};
}

Survey ValueCounter::survey_own(int threads) const {
  if (features_.data.on_device) return reader_->survey(features_);
  if (!features_.is_sparse()) return survey_dense(features_, threads);
  Survey survey{std::vector<std::uint32_t>(features_.columns)};
  for (std::size_t column = 0; column < features_.columns; ++column) {
    const std::int64_t begin = by_column_.row_starts[column];
    const std::int64_t end = by_column_.row_starts[column + 1];
    if (static_cast<std::size_t>(end - begin) < features_.rows)
      note_value(survey, features_.sparse.absent, 0, column);
    for (std::int64_t at = begin; at < end; ++at)
      note_value(survey, by_column_.values[at], by_column_.column_indices[at], column);
  }
  return survey;
}

ValueCounts ValueCounter::count_sparse(std::size_t column, bool in_all_rows) const {
  std::size_t absent = in_all_rows || samples_all() ? features_.rows : sample_.size();
  std::vector<std::int32_t> keys;
  for (std::int64_t at = by_column_.row_starts[column]; at < by_column_.row_starts[column + 1]; ++at) {
    if (!in_all_rows && !is_sampled_[by_column_.column_indices[at]]) continue;
    --absent;
    if (!is_missing(by_column_.values[at])) keys.push_back(order_key(by_column_.values[at]));
  }
  if (absent == 0 || is_missing(features_.sparse.absent)) return count_distinct(std::move(keys));
  const std::int32_t absent_key = keys.emplace_back(order_key(features_.sparse.absent));
  ValueCounts counted = count_distinct(std::move(keys));
  counted.counts[std::ranges::lower_bound(counted.keys, absent_key) - counted.keys.begin()] += absent - 1;
  return counted;
}

std::vector<ValueCounts> ValueCounter::in_sample(std::size_t first_column, std::size_t columns,
                                                 int threads) const {
  std::vector<ValueCounts> counted(columns);
  const bool has_samples = samples_all_ ? features_.rows > 0 : !sample_.empty();
  const std::size_t pass =
      features_.is_sparse() ? 1 : std::min(kFeaturesPerPass, ceil_divide<std::size_t>(columns, threads));
  parallel_blocks(has_samples ? columns : 0, pass, threads, [&](std::size_t begin, std::size_t end, int) {
    if (features_.is_sparse()) {
      counted[begin] = count_sparse(first_column + begin, false);
    } else {
      std::ranges::move(
          count_dense(features_.slice_columns(first_column + begin, end - begin), sample_, reader_),
          &counted[begin]);
    }
  });
  pool(counted, holders_, threads);
  return counted;
}

std::vector<std::size_t> ValueCounter::with_other_values(std::span<const std::size_t> columns,
                                                         std::span<const ValueCounts* const> known,
                                                         int threads) const {
  constexpr std::size_t kBlockRows = 512;
  if (features_.is_sparse() || features_.data.on_device) return {columns.begin(), columns.end()};
  std::vector<KeySet> sets;
  sets.reserve(known.size());
  for (const ValueCounts* counted : known) sets.emplace_back(counted->keys);
  std::vector<std::size_t> misses(threads * columns.size());
  parallel_blocks(columns.empty() ? 0 : features_.rows, kBlockRows, threads,
                  [&](std::size_t begin, std::size_t end, int worker) {
                    for (std::size_t at = 0; at < columns.size(); ++at) {
                      std::size_t& missed = misses[worker * columns.size() + at];
                      if (missed == 0 &&
                          !sets[at].covers(features_.slice(begin, end - begin).slice_columns(columns[at], 1)))
                        missed = 1;
                    }
                  });
  for (std::size_t at = columns.size(); at < misses.size(); ++at) misses[at % columns.size()] += misses[at];
  holders_.sum_each(std::span(misses).first(columns.size()));
  std::vector<std::size_t> others;
  for (std::size_t at = 0; at < columns.size(); ++at) {
    if (misses[at] > 0) others.push_back(columns[at]);
  }
  return others;
}

std::vector<ValueCounts> ValueCounter::in_all_rows(std::span<const std::size_t> columns, int threads) const {
  std::vector<ValueCounts> counted(columns.size());
  parallel_for(features_.rows > 0 ? columns.size() : 0, threads, [&](std::size_t at, int) {
    counted[at] = features_.is_sparse()
                      ? count_sparse(columns[at], true)
                      : std::move(count_dense(features_.slice_columns(columns[at], 1), {}, reader_).front());
  });
  pool(counted, holders_, threads);
  return counted;
}

}  // namespace tussock

#include "data/value_counts.h"

#include <hwy/contrib/sort/vqsort.h>

#include <algorithm>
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

bool all_finite(Elements values, std::size_t count, std::size_t stride) {
  int unusual = 0;
  for (std::size_t at = 0; at < count; ++at)
    unusual |= static_cast<int>(!(std::abs(values[at * stride]) < INFINITY));
  return unusual == 0;
}

Survey survey_dense(MatrixView features, int threads) {
  std::vector<Survey> parts(threads, {std::vector<std::uint32_t>(features.columns)});
  const std::size_t block_rows = std::max<std::size_t>(16, (1 << 12) / features.columns);
  parallel_blocks(
      features.rows, 16 * block_rows, threads, [&](std::size_t begin, std::size_t end, int worker) {
        for (std::size_t first = begin; first < end; first += block_rows) {
          const MatrixView block = features.slice(first, std::min(block_rows, end - first));
          const bool is_packed = block.column_stride == 1 && block.row_stride == block.columns;
          if (is_packed && all_finite(block.data, block.rows * block.columns, 1)) continue;
          for (std::size_t column = 0; column < block.columns; ++column) {
            if (all_finite(block.data + column * block.column_stride, block.rows, block.row_stride)) continue;
            for (std::size_t row = 0; row < block.rows; ++row)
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

}  // namespace

ValueCounter::ValueCounter(MatrixView features, std::size_t samples, const DeviceReader* reader)
    : features_(features), reader_(reader), sample_(samples < features.rows ? samples : 0) {
  for (std::size_t at = 0; at < sample_.size(); ++at) {
    const std::size_t begin = at * features.rows / samples;
    sample_[at] = begin + random_below(0, at, (at + 1) * features.rows / samples - begin);
  }
  if (!features.is_sparse()) return;
  by_column_ = transpose(features);
  is_sampled_.assign(features.rows, samples_all());
  for (const std::size_t row : sample_) is_sampled_[row] = true;
}

Survey ValueCounter::survey(int threads) const {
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

std::vector<ValueCounts> ValueCounter::in_sample(std::size_t first_column, std::size_t columns) const {
  if (!features_.is_sparse())
    return count_dense(features_.slice_columns(first_column, columns), sample_, reader_);
  std::vector<ValueCounts> counted(columns);
  for (std::size_t at = 0; at < columns; ++at) counted[at] = count_sparse(first_column + at, false);
  return counted;
}

ValueCounts ValueCounter::in_all_rows(std::size_t column) const {
  if (features_.is_sparse()) return count_sparse(column, true);
  return std::move(count_dense(features_.slice_columns(column, 1), {}, reader_).front());
}

}  // namespace tussock

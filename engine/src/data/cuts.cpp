#include "data/cuts.h"

#include <hwy/contrib/sort/vqsort.h>

#include <algorithm>
#include <cmath>
#include <limits>

#include "core/elementary.h"
#include "core/random.h"
#include "fail.h"
#include "parallel/parallel.h"

namespace tussock {
namespace {

constexpr std::size_t kLeastSample = 1 << 17;
constexpr std::size_t kSamplesPerBin = 16;
constexpr std::size_t kFeaturesPerPass = 8;  // Half a cache line of a row-major matrix.
constexpr float kInfinity = std::numeric_limits<float>::infinity();

Survey survey_on_host(MatrixView features, int threads) {
  std::vector<Survey> parts(threads, {std::vector<std::uint32_t>(features.columns)});
  const std::size_t block = ceil_divide<std::size_t>(1 << 16, features.columns);
  parallel_blocks(features.rows, block, threads, [&](std::size_t begin, std::size_t end, int worker) {
    Survey& part = parts[worker];
    for (std::size_t row = begin; row < end; ++row) {
      int unusual = 0;
      for (std::size_t column = 0; column < features.columns; ++column) {
        unusual |= static_cast<int>(!(std::abs(features(row, column)) < kInfinity));
      }
      for (std::size_t column = 0; unusual != 0 && column < features.columns; ++column) {
        const float value = features(row, column);
        part.has_missing[column] |= is_missing(value) ? 1 : 0;
        if (std::isinf(value))
          part.first_infinite = std::min(part.first_infinite, row * features.columns + column);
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

/// One random row from each of `samples` equal stretches of the matrix; no list if that is all of them.
std::vector<std::size_t> sample_rows(std::size_t rows, std::size_t samples) {
  std::vector<std::size_t> chosen(samples < rows ? samples : 0);
  for (std::size_t sample = 0; sample < chosen.size(); ++sample) {
    const std::size_t begin = sample * rows / samples;
    chosen[sample] = begin + random_below(0, sample, (sample + 1) * rows / samples - begin);
  }
  return chosen;
}

/// For each column, the sort keys of its present values in the listed rows, or in all if there is no list.
std::vector<std::vector<std::int32_t>> sample_keys(MatrixView features, std::span<const std::size_t> rows,
                                                   const DeviceReader* reader) {
  if (features.data.on_device) return sample_keys(reader->fetch(features, rows), {}, nullptr);
  const std::size_t samples = rows.empty() ? features.rows : rows.size();
  std::vector<std::vector<std::int32_t>> keys(features.columns, std::vector<std::int32_t>(samples));
  std::vector<std::size_t> sizes(features.columns);
  for (std::size_t sample = 0; sample < samples; ++sample) {
    const std::size_t row = rows.empty() ? sample : rows[sample];
    for (std::size_t at = 0; at < features.columns; ++at) {
      const float value = features(row, at);
      keys[at][sizes[at]] = order_key(value);
      sizes[at] += is_missing(value) ? 0 : 1;
    }
  }
  for (std::size_t at = 0; at < features.columns; ++at) keys[at].resize(sizes[at]);
  return keys;
}

/// Sorts the keys, leaves one of each, and returns how often each occurred.
std::vector<std::uint32_t> count_distinct(std::vector<std::int32_t>& keys) {
  hwy::Sorter()(keys.data(), keys.size(), hwy::SortAscending());
  std::vector<std::uint32_t> counts;
  std::size_t run_start = 0;
  for (std::size_t at = 1; at <= keys.size(); ++at) {
    if (at < keys.size() && keys[at] == keys[run_start]) continue;
    keys[counts.size()] = keys[run_start];
    counts.push_back(at - run_start);
    run_start = at;
  }
  keys.resize(counts.size());
  return counts;
}

/// A value fills at most one bin however often it occurs, so its count is capped at the size of a bin, and
/// the bins that this frees go to other values. Returns the sum of the capped counts.
std::uint64_t cap_frequent_values(std::vector<std::uint32_t>& counts, std::uint32_t bins) {
  std::uint32_t cap = ~0U;
  for (;;) {
    std::uint64_t total = 0;
    std::uint32_t capped = 0;
    for (const std::uint32_t count : counts) {
      total += std::min(count, cap);
      capped += count >= cap ? 1 : 0;
    }
    const std::uint64_t uncapped_total = total - std::uint64_t{capped} * cap;
    const std::uint64_t bin_size =
        capped < bins ? ceil_divide<std::uint64_t>(uncapped_total, bins - capped) : cap;
    if (bin_size >= cap) {
      for (std::uint32_t& count : counts) count = std::min(count, cap);
      return total;
    }
    cap = bin_size;
  }
}

/// Counts the r-th value from either end as 1 / r of a bin more, so that bins there grow geometrically.
void inflate_tails(std::vector<std::uint32_t>& counts, std::uint32_t bins) {
  const std::uint64_t bin_size = cap_frequent_values(counts, bins) / bins;
  for (std::size_t rank = 1; rank <= bin_size && 2 * rank <= counts.size(); ++rank) {
    counts[rank - 1] += bin_size / rank;
    counts[counts.size() - rank] += bin_size / rank;
  }
}

/// Above `below` and not above `above`, even where they are adjacent floats.
float threshold_between(float below, float above) {
  const auto middle = static_cast<float>((double{below} + above) / 2);
  return middle > below ? middle : above;
}

void place_thresholds(const std::vector<std::int32_t>& keys, std::vector<std::uint32_t>& counts,
                      std::uint32_t bins, std::vector<float>& thresholds) {
  std::uint64_t remaining = keys.size() > bins ? cap_frequent_values(counts, bins) : 0;
  std::uint64_t filled = 0;
  for (std::size_t at = 1; at < keys.size() && bins > 1; ++at) {
    filled += counts[at - 1];
    // The bin closes when taking the next value would leave it further from its share of what remains.
    const bool is_full = (2 * filled + counts[at]) * bins > 2 * remaining;
    if (!is_full && keys.size() - at >= bins) continue;
    thresholds.push_back(threshold_between(key_value(keys[at - 1]), key_value(keys[at])));
    remaining -= std::min(filled, remaining);
    filled = 0;
    --bins;
  }
}

}  // namespace

Cuts find_cuts(MatrixView features, const Schema& schema, Binning binning, int threads,
               const DeviceReader* reader) {
  const std::uint32_t max_bin = binning.max_bin;
  Cuts cuts(features.columns);
  const Survey survey =
      features.data.on_device ? reader->survey(features) : survey_on_host(features, threads);
  if (survey.first_infinite != Survey::kNoCell) {
    fail_data("row {}: feature \"{}\" is infinite; use NaN for a missing value",
              survey.first_infinite / features.columns + 1,
              schema.features[survey.first_infinite % features.columns].name);
  }
  const std::vector<std::size_t> rows =
      sample_rows(features.rows, std::max(kLeastSample, kSamplesPerBin * max_bin));
  const std::uint32_t most_codes = max_bin <= kMostByteBins ? kMostByteBins : 1 << 16;
  const std::size_t per_pass =
      std::min(kFeaturesPerPass, ceil_divide<std::size_t>(features.columns, threads));
  parallel_blocks(features.columns, per_pass, threads, [&](std::size_t begin, std::size_t end, int) {
    auto sampled = sample_keys(features.slice_columns(begin, end - begin), rows, reader);
    for (std::size_t feature = begin; feature < end; ++feature) {
      FeatureCuts& cut = cuts[feature];
      cut.has_missing = survey.has_missing[feature] != 0;
      const std::uint32_t bins = std::min(max_bin, most_codes - (cut.has_missing ? 1 : 0));
      std::vector<std::int32_t> keys = std::move(sampled[feature - begin]);
      std::vector<std::uint32_t> counts = count_distinct(keys);
      if (keys.size() <= bins && !rows.empty()) {
        // There may be room for every value, and the sample may have missed a rare one.
        keys = std::move(sample_keys(features.slice_columns(feature, 1), {}, reader).front());
        counts = count_distinct(keys);
      }
      if (cut.has_missing && !keys.empty()) cut.thresholds.push_back(-kInfinity);
      if (binning.fine_tails && keys.size() > bins) inflate_tails(counts, bins);
      place_thresholds(keys, counts, bins, cut.thresholds);
    }
  });
  return cuts;
}

bool needs_long_codes(const Cuts& cuts) {
  return std::ranges::any_of(cuts, [](const FeatureCuts& cut) { return cut.bins() > kMostByteBins; });
}

}  // namespace tussock

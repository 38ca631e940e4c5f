#include "data/cuts.h"

#include <algorithm>
#include <cmath>
#include <limits>

#include "core/elementary.h"
#include "core/split.h"
#include "data/value_counts.h"
#include "fail.h"
#include "parallel/parallel.h"

namespace tussock {
namespace {

constexpr std::size_t kLeastSample = 1 << 17;
constexpr std::size_t kSamplesPerBin = 16;
constexpr std::size_t kPooledValues = 1 << 18;  // Every process holds them all at once.
constexpr std::size_t kPooledSparseFeatures = 4096;
constexpr std::size_t kMostCategories = 65535;
constexpr float kInfinity = std::numeric_limits<float>::infinity();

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

void cut_categories(const Feature& feature, const ValueCounts& values, FeatureCuts& cut) {
  const std::size_t categories = feature.categories.size();
  if (categories > kMostCategories) {
    fail_data("feature \"{}\" has {} categories, and the limit is {}; drop it if it is an id", feature.name,
              categories, kMostCategories);
  }
  for (const std::int32_t key : values.keys) {
    const float value = key_value(key);
    if (value >= 0 && value < static_cast<float>(categories) && value == std::trunc(value)) continue;
    fail_data("feature \"{}\": {} is not a position among its {} categories", feature.name, value,
              categories);
  }
  for (std::size_t category = 1; category < categories; ++category)
    cut.thresholds.push_back(static_cast<float>(category));
}

std::uint32_t value_bins(const FeatureCuts& cut, Binning binning) {
  const std::uint32_t most_codes = binning.max_bin <= kMostByteBins ? kMostByteBins : 1 << 16;
  return std::min(binning.max_bin, most_codes - (cut.has_missing ? 1 : 0));
}

void cut_feature(const Schema& schema, std::size_t feature, Binning binning, ValueCounts& values,
                 FeatureCuts& cut) {
  cut.categorical &= !values.keys.empty();
  if (values.keys.empty()) return;
  if (cut.has_missing) cut.thresholds.push_back(-kInfinity);
  if (cut.categorical) return cut_categories(schema.features[feature], values, cut);
  const std::uint32_t bins = value_bins(cut, binning);
  if (binning.fine_tails && values.keys.size() > bins) inflate_tails(values.counts, bins);
  place_thresholds(values.keys, values.counts, bins, cut.thresholds);
}

}  // namespace

std::uint32_t FeatureCuts::code_of(float value) const {
  return count_passed(thresholds.data(), thresholds.size(), value);
}

Cuts find_cuts(MatrixView features, const Schema& schema, Binning binning, int threads,
               const DeviceReader* reader, const Processes& holders) {
  const ValueCounter counter(features, std::max(kLeastSample, kSamplesPerBin * binning.max_bin), reader,
                             holders);
  const Survey survey = counter.survey(threads);
  if (survey.first_infinite != Survey::kNoCell) {
    fail_data("row {}: feature \"{}\" is infinite; use NaN for a missing value",
              survey.first_infinite / features.columns + 1,
              schema.features[survey.first_infinite % features.columns].name);
  }
  Cuts cuts(features.columns);
  for (std::size_t feature = 0; feature < cuts.size(); ++feature) {
    cuts[feature].has_missing = survey.has_missing[feature] != 0;
    cuts[feature].categorical =
        feature < schema.features.size() && !schema.features[feature].categories.empty();
  }
  const auto cut_features = [&](std::size_t begin, std::size_t end, int team) {
    std::vector<ValueCounts> values = counter.in_sample(begin, end - begin, team);
    // There may be room for every value, and the sample may have missed a rare one.
    std::vector<std::size_t> few_valued;
    std::vector<const ValueCounts*> known;
    for (std::size_t feature = begin; feature < end && !counter.samples_all(); ++feature) {
      if (!cuts[feature].categorical &&
          values[feature - begin].keys.size() > value_bins(cuts[feature], binning))
        continue;
      few_valued.push_back(feature);
      known.push_back(&values[feature - begin]);
    }
    const std::vector<std::size_t> recounted = counter.with_other_values(few_valued, known, team);
    std::vector<ValueCounts> whole = counter.in_all_rows(recounted, team);
    for (std::size_t at = 0; at < whole.size(); ++at) values[recounted[at] - begin] = std::move(whole[at]);
    parallel_for(values.size(), team, [&](std::size_t at, int) {
      cut_feature(schema, begin + at, binning, values[at], cuts[begin + at]);
    });
  };
  // Processes must pool their counts in one order, so there the threads share each batch of features.
  const std::size_t batch =
      !holders.are_several()
          ? std::min(ValueCounter::kFeaturesPerPass, ceil_divide<std::size_t>(features.columns, threads))
      : features.is_sparse()
          ? kPooledSparseFeatures
          : std::max<std::size_t>(kPooledValues / std::min(holders.sum(features.rows), kLeastSample), 1);
  parallel_blocks(features.columns, batch, holders.are_several() ? 1 : threads,
                  [&](std::size_t begin, std::size_t end, int) {
                    cut_features(begin, end, holders.are_several() ? threads : 1);
                  });
  return cuts;
}

bool needs_long_codes(const Cuts& cuts) {
  return std::ranges::any_of(cuts, [](const FeatureCuts& cut) { return cut.bins() > kMostByteBins; });
}

}  // namespace tussock

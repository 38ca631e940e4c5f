// The CPU's scan of a histogram, which may pass over a feature only if it cannot win.
#include "cpu/scan.h"

#include <gtest/gtest.h>
#include <hwy/targets.h>

#include <cmath>
#include <random>

namespace tussock::cpu {
namespace {

constexpr std::uint32_t kBins = 256;
using Narrow = Bin<false, false>;

/// Sums of any size, with a mean that may dwarf the differences between bins, and weight that may lie at one
/// end.
std::vector<Sums> random_bins(std::mt19937& random) {
  const auto between = [&](double low, double high) {
    return std::uniform_real_distribution(low, high)(random);
  };
  const double weight = std::exp2(between(2, 21));
  const double mean = std::exp2(between(-12, 0)) * (1 << 21) / weight * (random() % 2 == 0 ? 1 : -1);
  const double noise = std::exp2(between(0, 20));
  const double decay = std::exp2(between(-10, -3));
  std::vector<Sums> bins;
  for (std::uint32_t bin = 0; bin < kBins; ++bin) {
    const double hessian = std::ceil(between(0, weight) * std::exp2(-decay * bin));
    bins.push_back({std::llround(mean * hessian + between(-noise, noise)), std::llround(hessian)});
  }
  return bins;
}

Candidate scan(std::span<const Sums> bins, float lambda, bool has_missing, const Candidate& rival) {
  const PanelFeature feature{0, kBins, kBins, has_missing, false};
  const FeatureGroup group{{}, {&feature, 1}, 1, kByteRawStride, false, false, kByteRawStride, 1};
  GrowthSettings settings = {};
  settings.features = {1, 1, 1, 1};
  Buffer<std::int64_t> raw(kByteRawStride);
  Buffer<std::int64_t> scratch(scan_scratch_words(group, {}));
  ScanNode node{.is_scored = true, .total = {}, .best = {rival, {}}};
  node.rules.float_terms.lambda = lambda;
  node.rules.least_hessian = 1;
  for (std::uint32_t bin = 0; bin < kBins; ++bin) {
    raw[slot_of_bin(bin, kBins)] = Narrow::from(bins[bin]).words[0];
    node.total = node.total + bins[bin];
  }
  ScanTask task{group, {}, settings, {}, 0, raw.data(), nullptr, node, {}, scratch.data()};
  scan_group(task);
  return task.built.best.candidate;
}

TEST(Scan, AFeatureThatTiesWithALaterOneStillWinsOnEverySimdTarget) {
  for (const std::int64_t target : hwy::SupportedAndGeneratedTargets()) {
    hwy::SetSupportedTargetsForTest(target);
    std::mt19937 random(1);
    for (int trial = 0; trial < 5000; ++trial) {
      const std::vector<Sums> bins = random_bins(random);
      const float lambda = trial % 5 == 0 ? 0 : std::exp2(static_cast<float>(random() % 50) - 5);
      const Candidate alone = scan(bins, lambda, trial % 3 == 0, {});
      ASSERT_TRUE(alone.exists());
      const Candidate contested = scan(bins, lambda, trial % 3 == 0, {.score = alone.score, .feature = 1});
      ASSERT_EQ(std::tuple(contested.feature, contested.bin, contested.missing),
                std::tuple(0U, alone.bin, alone.missing))
          << "trial " << trial << ", " << hwy::TargetName(target);
    }
  }
  hwy::SetSupportedTargetsForTest(0);
}

}  // namespace
}  // namespace tussock::cpu

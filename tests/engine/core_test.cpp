#include <gtest/gtest.h>

#include <algorithm>
#include <cmath>
#include <random>

#include "core/exact_sum.h"
#include "core/growth.h"
#include "core/metric_terms.h"

namespace tussock {
namespace {

TEST(Elementary, ExponentialAndLogarithmMatchTheCLibrary) {
  for (int step = -7900; step < 7900; ++step) {
    const float x = static_cast<float>(step) * 0.01F;
    EXPECT_NEAR(exponential(x) / std::exp(double{x}), 1, 3e-7) << x;
    const float y = std::exp(x);
    EXPECT_NEAR(logarithm(y), std::log(double{y}), 3e-7 * std::abs(x) + 1e-9) << y;
  }
}

TEST(Losses, DerivativesAreThoseOfTheLogLoss) {
  constexpr float kStep = 0.03F;
  for (const int outputs : {1, 3}) {
    for (const float score : {-2.0F, 0.3F, 1.5F}) {
      const auto loss = [&](float at) {
        const float scores[] = {at, 0.5F, -1};
        return log_loss_term(scores, 1, outputs, 1);
      };
      const float scores[] = {score, 0.5F, -1};
      const float label = 1;
      float gradients[3];
      float hessians[3];
      compute_derivatives<1>({outputs == 1 ? Loss::logistic : Loss::softmax, 0, outputs, 1, 0, scores, &label,
                              nullptr, nullptr, nullptr, gradients, hessians},
                             0);
      EXPECT_NEAR(gradients[0], (loss(score + kStep) - loss(score - kStep)) / (2 * kStep), 1e-4);
      const float curvature = (loss(score + kStep) - 2 * loss(score) + loss(score - kStep)) / (kStep * kStep);
      EXPECT_NEAR(hessians[0], (outputs == 1 ? 1 : 2) * curvature, 2e-3);
    }
  }
}

TEST(ExactSum, IsTheSameInAnyOrderAndSurvivesCancellation) {
  std::vector<double> terms = {1e30, -1e30, 0.25, 3, -1e-30, 1e-30, 0, -0.5};
  std::ranges::sort(terms);
  terms.resize(6);
  double first = 0;
  do {
    ExactSum sum;
    for (const double term : terms) sum.add(term);
    sum.add(1e30);
    if (first == 0) first = sum.value();
    ASSERT_EQ(sum.value(), first);
  } while (std::ranges::next_permutation(terms).found);
  EXPECT_EQ(first, -0.25);
}

TEST(Random, RanksArePermutationsAndEvenlySpread) {
  for (const std::uint32_t size : {1U, 2U, 5U, 16U, 37U}) {
    constexpr int kKeys = 20'000;
    std::vector<int> firsts(size);
    for (int key = 0; key < kKeys; ++key) {
      std::vector<bool> taken(size);
      for (std::uint32_t index = 0; index < size; ++index) {
        const std::uint32_t rank = random_rank(derive_key(7, key), index, size);
        ASSERT_FALSE(taken.at(rank));
        taken[rank] = true;
        firsts[index] += rank == 0 ? 1 : 0;
      }
    }
    for (const int count : firsts)
      EXPECT_NEAR(count, 1.0 * kKeys / size, 4.5 * std::sqrt(1.0 * kKeys / size));
  }
}

TEST(Sampling, NestedStagesKeepExactCounts) {
  const FeatureSampling sampling{40, 20, 10, 3};
  int in_tree = 0;
  int in_node = 0;
  for (std::uint32_t feature = 0; feature < sampling.all; ++feature) {
    const std::uint32_t rank = sampling.rank_in_tree(11, feature);
    if (rank >= sampling.per_tree) continue;
    ++in_tree;
    in_node += sampling.node_sees(11, 2, 99, rank) ? 1 : 0;
  }
  EXPECT_EQ(in_tree, 20);
  EXPECT_EQ(in_node, 3);
}

TEST(FixedPoint, RoundingIsUnbiased) {
  const Quantizer quantizer{1, 1, derive_key(0, 0)};
  constexpr int kRows = 100'000;
  Sums total;
  for (int row = 0; row < kRows; ++row)
    total = total + quantizer.quantize<Bin<false, true>>({-2.3F, 0.05F}, row).sums();
  EXPECT_NEAR(total.gradient, -2.3 * kRows, 600);
  EXPECT_NEAR(total.hessian, 0.05 * kRows, 300);
  EXPECT_EQ(total.rows, kRows);
}

Magnitudes magnitudes_of(float typical, std::uint64_t rows, float outlier) {
  const float factor = float_power_of_two(coarse_exponent(peak_bits(outlier)));
  return {peak_bits(outlier), peak_bits(1),
          coarse_magnitude(typical, factor) * (rows - 1) + coarse_magnitude(outlier, factor),
          coarse_magnitude(1, float_power_of_two(coarse_exponent(peak_bits(1)))) * rows};
}

TEST(FixedPoint, BinsWidenOnlyWhenAStepIsTooCoarse) {
  EXPECT_FALSE(choose_scale(magnitudes_of(0.5, 1000, 4), {}, 1000).wide);
  EXPECT_FALSE(choose_scale(magnitudes_of(0.5, 10'000'000, 1), {}, 10'000'000).wide);
  EXPECT_TRUE(choose_scale(magnitudes_of(0.5, 100'000'000, 1), {}, 100'000'000).wide);
  EXPECT_TRUE(choose_scale(magnitudes_of(0.5, 1000, 1e9), {}, 1000).wide);
  EXPECT_TRUE(choose_scale(magnitudes_of(0.5, 1000, 1), {1e-6, 1e-6}, 1000).wide);
}

TEST(FixedPoint, TheSumOfAllRowsFitsWhateverTheirSize) {
  for (const float size : {1e-20F, 0.999F, 1.0F, 3e25F}) {
    for (const std::uint32_t rows : {1U, 1000U, 500'000'000U}) {
      const Scale scale = choose_scale(magnitudes_of(size, rows, size), {size, 1}, rows);
      const double steps = std::ldexp(double{size} * rows, scale.gradient_exponent);
      EXPECT_LT(steps + rows, 0x1p31);
      EXPECT_GT(steps, 0x1p28);
    }
  }
}

TEST(Newton, TheContrastFormIsTheTextbookGain) {
  std::mt19937 random(3);
  std::uniform_real_distribution<float> draw(0.1F, 50);
  for (int trial = 0; trial < 200; ++trial) {
    const float gl = draw(random) - 25, gr = draw(random) - 25, hl = draw(random), hr = draw(random);
    const double lambda = draw(random);
    const double parent = std::pow(gl + gr, 2) / (hl + hr + lambda);
    const double textbook = gl * gl / (hl + lambda) + gr * gr / (hr + lambda) - parent;
    EXPECT_NEAR((contrast_score<float>(gl, hl, gr, hr, lambda) - lambda * parent) / (hl + hr + 2 * lambda),
                textbook, 1e-4);
  }
}

}  // namespace
}  // namespace tussock

// A CART node on the device: a block rounds the node's rows, draws features, scores a candidate in each
// thread, and partitions the rows. One launch takes the waiting nodes of a whole batch of trees.
//
// If there is a thread for each row, a thread's candidate is its row's code, and it sums by comparing with
// the other rows. Otherwise candidates are a window of consecutive bins, summed through a histogram.
#pragma once

#include "kernels/binning.h"
#include "kernels/cart_samples.h"

namespace tussock::cuda {

struct CartTask {
  CartNode node;
  std::uint32_t tree;
};

template <class Block>
class NodeSplitter {
 public:
  TUSSOCK_DEVICE NodeSplitter(Block& block, const CartSettings& settings, const Codes& codes,
                              const CartNode& node, const SampleArrays& samples)
      : block_(block),
        settings_(settings),
        codes_(codes),
        key_(node.key),
        rows_(node.rows),
        least_weight_(node.least_weight),
        samples_(samples) {}

  TUSSOCK_DEVICE CartSplit split(Span<std::uint32_t> feature_order) {
    if (!round_rows()) return {};
    FeatureDraws draws(feature_order.data, feature_order.size, key_);
    for (std::uint32_t draw = 0; draw < settings_.features; ++draw) {
      try_feature(draw, draws.next());
      if (draw + 1 < settings_.least_draws(rows_)) continue;
      best_ = reduce_block(block_, best_, [](const Choice& a, const Choice& b) {
        return is_better(b.candidate, a.candidate) ? b : a;
      });
      if (!best_.candidate.exists()) continue;
      const auto score = static_cast<std::int32_t>(best_.candidate.score);
      return settle_split(settings_, best_.candidate, best_.feature, partition(),
                          cart_gain(settings_.impurity, score, weight_, scale_));
    }
    return {};
  }

 private:
  struct Choice {
    Candidate candidate;
    std::uint32_t feature = 0;
    std::int32_t left_weight = 0;
  };

  TUSSOCK_DEVICE bool is_regression() const { return settings_.impurity == Impurity::variance; }
  TUSSOCK_DEVICE bool compares() const { return rows_ <= block_.threads(); }

  /// Combines term(sample) over the node.
  template <class T, class Combine, class Term>
  TUSSOCK_DEVICE T reduce(T value, const Combine& combine, const Term& term) {
    for_each_in_block(block_, rows_, [&](std::uint32_t at) { value = combine(value, T{term(at)}); });
    return reduce_block(block_, value, combine);
  }

  /// Returns false if the node is pure.
  TUSSOCK_DEVICE bool round_rows() {
    const Span<float> labels = samples_.labels;
    const Span<float> weights = samples_.weights;
    const auto label_key = [&](std::uint32_t at) { return order_key(labels[at]); };
    const std::int32_t lowest = is_regression() ? reduce(label_key(0), Smaller(), label_key) : label_key(0);
    const std::int32_t highest = is_regression() ? reduce(lowest, Larger(), label_key) : label_key(rows_ - 1);
    if (lowest == highest) return false;
    if (settings_.weighted) {
      const std::uint32_t peak =
          reduce(0U, Larger(), [&](std::uint32_t at) { return peak_bits(weights[at]); });
      const float factor = float_power_of_two(coarse_exponent(peak));
      scale_.weight_exponent = step_exponent(peak, reduce(std::int64_t{0}, Add(), [&](std::uint32_t at) {
                                               return coarse_magnitude(weights[at], factor);
                                             }));
    }
    weight_ = reduce(0, Add(), [&](std::uint32_t at) {
      return samples_.rounded_weights[at] = scale_.weight(weights[at]);
    });
    if (!is_regression()) return true;
    scale_.fit_targets(key_value(lowest), key_value(highest), weight_);
    for_each_in_block(block_, rows_, [&](std::uint32_t at) {
      samples_.rounded_targets[at] = scale_.target(labels[at], samples_.rounded_weights[at],
                                                   key_for(key_, Draw::rounding), samples_.rows[at]);
    });
    return true;
  }

  /// Sums `values`, or ones if it is empty, from `begin` to `end`: all, and those with codes up to this
  /// thread's `bin`. Missing values go right if `missing` says so.
  TUSSOCK_DEVICE PartialSum sum_left(Span<std::int32_t> values, std::uint32_t begin, std::uint32_t end,
                                     std::uint32_t bin, Missing missing) {
    const auto ordered_code = [&](std::uint32_t at) {
      return code_at(at) == 0 && missing == Missing::right ? kNone : code_at(at);
    };
    PartialSum sum = {0, 0};
    if (compares()) {
      for (std::uint32_t at = begin; at < end; ++at) {
        const std::int32_t value = values.size == 0 ? 1 : values[at];
        sum.whole += value;
        sum.part += ordered_code(at) <= bin ? value : 0;
      }
      return sum;
    }
    // Codes below the window share its first slot, and codes above it have an extra one.
    const std::uint32_t first_bin = bin - block_.thread();
    const Span<std::int32_t> histogram =
        block_.template shared<std::int32_t>(kScratchBytes, block_.threads() + 1);
    for_each_in_block(block_, histogram.size, [&](std::uint32_t slot) { histogram[slot] = 0; });
    block_.sync();
    for_each_in_block(block_, end - begin, [&](std::uint32_t at) {
      const std::uint32_t slot =
          smaller(larger(ordered_code(begin + at), first_bin) - first_bin, block_.threads());
      block_.atomic_add(histogram[slot], values.size == 0 ? 1 : values[begin + at]);
    });
    block_.sync();
    const std::int32_t above = histogram[block_.threads()];
    sum = sum_along_block(block_, histogram[block_.thread()]);
    return {sum.part, sum.whole + above};
  }

  /// Samples are in order of class.
  TUSSOCK_DEVICE std::uint32_t end_of_class(std::uint32_t begin) const {
    const float label = samples_.labels[begin];
    for (std::uint32_t end = rows_; begin + 1 < end;) {
      const std::uint32_t middle = (begin + end) / 2;
      (samples_.labels[middle] == label ? begin : end) = middle;
    }
    return begin + 1;
  }

  TUSSOCK_DEVICE void try_bin(Candidate candidate, std::uint32_t feature, bool counts) {
    const auto left_of = [&](Span<std::int32_t> values, std::uint32_t begin, std::uint32_t end) {
      return sum_left(values, begin, end, candidate.bin, candidate.missing);
    };
    const bool entropy = settings_.impurity == Impurity::entropy;
    const std::int32_t left_weight = left_of(samples_.rounded_weights, 0, rows_).part;
    float terms = 0;
    for (std::uint32_t begin = 0, end = 0; begin < rows_; begin = end) {
      end = is_regression() ? rows_ : end_of_class(begin);
      const PartialSum sum =
          left_of(is_regression() ? samples_.rounded_targets : samples_.rounded_weights, begin, end);
      terms += entropy ? channel_term<true>(sum.part, sum.whole, left_weight, weight_)
                       : channel_term<false>(sum.part, sum.whole, left_weight, weight_);
    }
    if (settings_.min_samples_leaf > 1) {
      const auto left_rows = static_cast<std::uint32_t>(left_of({}, 0, rows_).part);
      counts = counts && smaller(left_rows, rows_ - left_rows) >= settings_.min_samples_leaf;
    }
    const std::int32_t least = scale_.at_least(least_weight_);
    candidate.score = entropy ? cart_score<true>(terms, left_weight, weight_, least)
                              : cart_score<false>(terms, left_weight, weight_, least);
    if (counts && candidate.exists() && is_better(candidate, best_.candidate))
      best_ = {candidate, feature, left_weight};
  }

  TUSSOCK_DEVICE std::uint32_t code_at(std::uint32_t at) const {
    return static_cast<std::uint32_t>(samples_.codes[at]);
  }

  /// Each thread writes the codes of its own samples.
  TUSSOCK_DEVICE void load_codes(std::uint32_t feature) {
    for_each_in_block(block_, rows_, [&](std::uint32_t at) {
      samples_.codes[at] = static_cast<std::int32_t>(codes_.at(samples_.rows[at], feature));
    });
    if (!codes_.features[feature].categorical) return;
    replace_categories_by_levels(block_, samples_, settings_, key_, feature,
                                 codes_.features[feature].has_missing);
  }

  TUSSOCK_DEVICE void try_feature(std::uint32_t draw, std::uint32_t feature) {
    const FeatureBins bins = codes_.features[feature];
    const auto own_code = [&](std::uint32_t at) { return code_at(at); };
    load_codes(feature);
    const std::uint32_t lowest = reduce(kNone, Smaller(), own_code);
    const bool has_missing = bins.has_missing && lowest == 0;
    std::uint32_t first_bin = lowest;
    std::uint32_t last_bin = reduce(0U, Larger(), own_code);
    if (settings_.random_thresholds) {
      const auto present_code = [&](std::uint32_t at) {
        return has_missing && code_at(at) == 0 ? kNone : code_at(at);
      };
      first_bin = last_bin =
          random_bin_between(key_, feature, reduce(kNone, Smaller(), present_code), last_bin);
    }
    for (std::uint32_t side = 0; side < (has_missing ? 2U : 1U); ++side) {
      const Missing missing = !has_missing ? Missing::unseen : side == 0 ? Missing::left : Missing::right;
      const bool by_row = compares() && !settings_.random_thresholds;
      for (std::uint32_t window = first_bin; window <= (by_row ? first_bin : last_bin);
           window += block_.threads()) {
        const std::uint32_t bin = by_row ? code_at(block_.thread() % rows_) : window + block_.thread();
        try_bin({kNoScore, draw, missing, bin}, feature, bin <= last_bin);
      }
    }
    block_.sync();
  }

  /// Moves the samples that go left to the front. Both sides keep their order.
  TUSSOCK_DEVICE Parting partition() {
    const std::uint32_t bin = best_.candidate.bin;
    const CodeRange left_codes{best_.candidate.missing == Missing::right ? 1U : 0U, bin};
    load_codes(best_.feature);
    // Unsigned distances wrap on the wrong side, so the least of each is the nearest code on its side.
    std::uint32_t below = kNone;
    std::uint32_t above = kNone;
    const std::uint32_t left_rows = reduce(0U, Add(), [&](std::uint32_t at) {
      const std::uint32_t code = code_at(at);
      below = smaller(below, bin - code);
      above = smaller(above, code - bin - 1);
      return left_codes.contains(code) ? 1U : 0U;
    });
    for (std::uint32_t first = 0, placed_left = 0; first < rows_; first += block_.threads()) {
      const std::uint32_t at = first + block_.thread();
      const bool goes_left = at < rows_ && left_codes.contains(code_at(at));
      const PartialSum lefts = sum_along_block(block_, goes_left ? 1 : 0);
      const std::uint32_t lefts_so_far = placed_left + lefts.part;
      placed_left += lefts.whole;
      if (at >= rows_) continue;
      const std::uint32_t place = goes_left ? lefts_so_far - 1 : left_rows + at - lefts_so_far;
      samples_.category_means[place] = same_bits<float>(samples_.rows[at]);
      samples_.rounded_targets[place] = same_bits<std::int32_t>(samples_.labels[at]);
      samples_.rounded_weights[place] = same_bits<std::int32_t>(samples_.weights[at]);
    }
    block_.sync();
    for_each_in_block(block_, rows_, [&](std::uint32_t at) {
      samples_.rows[at] = same_bits<std::uint32_t>(samples_.category_means[at]);
      samples_.labels[at] = same_bits<float>(samples_.rounded_targets[at]);
      samples_.weights[at] = same_bits<float>(samples_.rounded_weights[at]);
    });
    return {left_rows, bin - reduce_block(block_, below, Smaller()),
            bin + 1 + reduce_block(block_, above, Smaller()),
            best_.left_weight > weight_ - best_.left_weight};
  }

  Block& block_;
  const CartSettings& settings_;
  const Codes& codes_;
  std::uint64_t key_;
  std::uint32_t rows_;
  float least_weight_;
  SampleArrays samples_;
  NodeScale scale_;
  std::int32_t weight_ = 0;
  Choice best_;
};

struct SplitCartNodes {
  static constexpr const char* kName = "CART nodes";
  CartSettings settings;
  Codes codes;
  SampleArrays samples;
  std::size_t samples_per_tree;
  Span<std::uint32_t> feature_orders;
  std::size_t order_size;
  Span<CartTask> tasks;
  Span<CartSplit> splits;

  static constexpr std::size_t shared_bytes(std::uint32_t threads) {
    return kScratchBytes + 2 * threads * sizeof(std::int32_t);
  }

  template <class Block>
  TUSSOCK_DEVICE void operator()(Block& block) const {
    const CartTask task = tasks[block.index()];
    NodeSplitter<Block> splitter(
        block, settings, codes, task.node,
        samples.part(task.tree * samples_per_tree + task.node.begin, task.node.rows));
    const CartSplit split = splitter.split(feature_orders.nth(task.tree, order_size));
    if (block.thread() == 0) splits[block.index()] = split;
  }
};

}  // namespace tussock::cuda

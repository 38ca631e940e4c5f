// A CART node on the CPU: round its rows, draw features, score their candidates, and partition the rows.
#include "cpu/cart_splitter.h"

#include <algorithm>
#include <array>
#include <bit>
#include <numeric>
#include <utility>

#include "cpu/category_levels.h"
#include "cpu/node_entries.h"

#undef HWY_TARGET_INCLUDE
#define HWY_TARGET_INCLUDE "cpu/cart_splitter.cpp"
#include <hwy/foreach_target.h>
#include <hwy/highway.h>

#include "cpu/cart_candidates-inl.h"
#include "cpu/partition-inl.h"

HWY_BEFORE_NAMESPACE();
namespace tussock::cpu::HWY_NAMESPACE {

/// A node's part of its tree's samples.
struct NodeSamples {
  std::uint32_t* rows;
  float* labels;
  float* weights;
  std::size_t count;
};

template <class Code>
class Splitter final : public CartSplitter {
 public:
  Splitter(const ForestJob& job, const CodedColumns& columns, const CodedRows& rows)
      : job_(job),
        settings_(job.cart),
        columns_(columns),
        rows_(rows),
        entries_(job.data.features, columns),
        queue_(job.cart) {
    for (const FeatureCuts& cut : job.cuts)
      most_bins_ = larger(most_bins_, larger(cut.bins(), cut.categorical ? kCategoryLevels : 0) + 1);
  }

  CartSplit split(const CartNode& node, Samples& samples,
                  std::span<const std::uint32_t> feature_order) override {
    node_ = {&samples.rows[node.begin], &samples.labels[node.begin], &samples.weights[node.begin], node.rows};
    if (node.depth == 0) reserve(node.rows);
    if (!(settings_.impurity == Impurity::variance ? describe_targets(node.key) : describe_classes()))
      return {};
    if (settings_.min_samples_leaf > 1)
      channels_.push_back({ones_.data(), 0, node.rows, static_cast<std::int32_t>(node.rows)});
    queue_.start(channels_, node.rows, weight_, scale_.at_least(node.least_weight),
                 smaller(most_bins_, 2 * node.rows));
    if (!columns_.all_dense()) entries_.start({node_.rows, node_.count}, settings_.features_per_node);
    key_ = node.key;

    FeatureDraws draws(feature_order.data(), feature_order.size(), node.key);
    drawn_.clear();
    while (drawn_.size() < settings_.least_draws(node.rows)) drawn_.push_back(draws.next());
    try_drawn_from(0);
    while (!queue_.best().exists() && drawn_.size() < settings_.features) {
      drawn_.push_back(draws.next());
      try_drawn_from(drawn_.size() - 1);
    }
    const Candidate best = queue_.best();
    if (!best.exists()) return {};
    const std::uint32_t feature = drawn_[best.feature];
    return settle_split(
        settings_, best, feature, partition(best),
        cart_gain(settings_.impurity, static_cast<std::int32_t>(best.score), weight_, scale_));
  }

 private:
  /// Codes of several features are fetched together, up to this many, so that their cache misses overlap.
  static constexpr std::size_t kFetchedCodes = 2048;

  /// Totals of the classes up to and including one.
  struct ClassEnd {
    std::uint32_t rows;
    std::int32_t weight;
  };

  void reserve(std::size_t rows) {
    // Bootstrap samples differ a little in size.
    const std::size_t size = weights_.size() >= rows ? rows : rows + rows / 32;
    weights_.ensure(size);
    codes_.ensure(larger(in_whole_runs(size), kFetchedCodes));
    spare_.ensure(size * sizeof(float));
    if (settings_.impurity == Impurity::variance) targets_.ensure(size);
    if (settings_.min_samples_leaf > 1) ones_.resize(size, 1);
  }

  /// Sets the scale of the weights and rounds them.
  void round_weights() {
    const float* HWY_RESTRICT weights = node_.weights;
    const std::size_t count = node_.count;
    NodeScale scale;
    if (settings_.weighted) {
      std::uint32_t peak = 0;
      for (std::size_t at = 0; at < count; ++at) peak = larger(peak, peak_bits(weights[at]));
      const float factor = float_power_of_two(coarse_exponent(peak));
      std::uint64_t sum = 0;
      for (std::size_t at = 0; at < count; ++at) sum += coarse_magnitude(weights[at], factor);
      scale.weight_exponent = step_exponent(peak, sum);
    }
    std::int32_t* HWY_RESTRICT rounded = weights_.data();
    for (std::size_t at = 0; at < count; ++at) rounded[at] = scale.weight(weights[at]);
    scale_ = scale;
    weight_ = 0;
    channels_.clear();
  }

  void add_channel(const std::int32_t* values, std::size_t begin, std::size_t end) {
    std::int32_t total = 0;
    for (std::size_t at = begin; at < end; ++at) total += values[at];
    channels_.push_back({values, static_cast<std::uint32_t>(begin), static_cast<std::uint32_t>(end), total});
  }

  /// Without a branch on where a class ends, which would be mispredicted each time.
  void add_short_classes(std::size_t most_classes) {
    const float* labels = node_.labels;
    const std::int32_t* weights = weights_.data();
    class_ends_.ensure(most_classes + 1);
    ClassEnd* last = class_ends_.data() + 1;
    std::int32_t weight = 0;
    for (std::uint32_t at = 0, count = node_.count; at < count; ++at) {
      last += labels[at] > labels[at - (at > 0 ? 1 : 0)] ? 1 : 0;
      *last = {at + 1, weight += weights[at]};
    }
    for (const ClassEnd* before = class_ends_.data(); before != last; ++before)
      channels_.push_back({weights, before->rows, before[1].rows, before[1].weight - before->weight});
    weight_ = weight;
  }

  /// These set the channels, or return false if the node is pure.
  bool describe_classes() {
    const float* labels = node_.labels;
    if (labels[0] == labels[node_.count - 1]) return false;
    round_weights();
    constexpr std::size_t kLongClass = 64;
    const auto most_classes = static_cast<std::size_t>(labels[node_.count - 1] - labels[0]) + 1;
    if (node_.count < kLongClass * most_classes) {
      add_short_classes(most_classes);
      return true;
    }
    for (std::size_t begin = 0, end = 0; begin < node_.count; begin = end) {
      end = std::upper_bound(labels + begin, labels + node_.count, labels[begin]) - labels;
      add_channel(weights_.data(), begin, end);
      weight_ += channels_.back().total;
    }
    return true;
  }

  bool describe_targets(std::uint64_t node_key) {
    const NodeSamples node = node_;
    std::int32_t lowest = hwy::LimitsMax<std::int32_t>();
    std::int32_t highest = hwy::LimitsMin<std::int32_t>();
    for (std::size_t at = 0; at < node.count; ++at) {
      lowest = smaller(lowest, order_key(node.labels[at]));
      highest = larger(highest, order_key(node.labels[at]));
    }
    if (lowest == highest) return false;
    round_weights();
    add_channel(weights_.data(), 0, node.count);
    weight_ = channels_.back().total;
    scale_.fit_targets(key_value(lowest), key_value(highest), weight_);
    const NodeScale scale = scale_;
    const std::uint64_t key = key_for(node_key, Draw::rounding);
    const std::int32_t* HWY_RESTRICT weights = weights_.data();
    std::int32_t* HWY_RESTRICT targets = targets_.data();
    for (std::size_t at = 0; at < node.count; ++at)
      targets[at] = scale.target(node.labels[at], weights[at], key, node.rows[at]);
    add_channel(targets, 0, node.count);
    return true;
  }

  /// A node with many of the rows reads columns in order. One with few would touch a new cache line for every
  /// code, whereas its rows stay in cache for its whole subtree.
  HWY_INLINE void fetch_codes(std::uint32_t feature, std::int32_t* HWY_RESTRICT codes) {
    constexpr std::size_t kFew = 32;
    const std::size_t count = node_.count;
    if (const SparseColumn* sparse = columns_.sparse(feature)) {
      std::fill_n(codes, count, sparse->usual);
      for (const auto [place, code] : entries_.of(feature)) codes[place] = static_cast<std::int32_t>(code);
    } else {
      const bool by_row = count * kFew < columns_.rows() && columns_.all_dense();
      const Code* first = by_row ? rows_.data<Code>() + feature : columns_.column<Code>(feature);
      const std::size_t stride = by_row ? settings_.features : 1;
      const std::uint32_t* rows = node_.rows;
      HWY_UNROLL(4)
      for (std::size_t at = 0; at < count; ++at) codes[at] = first[rows[at] * stride];
    }
    if (!job_.cuts[feature].categorical) return;
    const bool regression = settings_.impurity == Impurity::variance;
    levels_.apply({codes, count}, job_.cuts[feature],
                  {weights_.data(), regression ? targets_.data() : nullptr, node_.labels, key_, feature,
                   settings_.random_thresholds});
  }

  /// Returns false if the feature needs the code of every row after all.
  bool try_from_entries(std::uint32_t draw) {
    const std::uint32_t feature = drawn_[draw];
    const SparseColumn* sparse = columns_.sparse(feature);
    if (sparse == nullptr) return false;
    const FeatureCuts& cut = job_.cuts[feature];
    const std::span<const SparseEntry> entries = entries_.of(feature);
    if (entries.empty()) return true;
    if (cut.categorical || settings_.random_thresholds || node_.count < cut.bins()) return false;
    const bool has_missing =
        cut.has_missing && (sparse->usual == 0 ? entries.size() < node_.count
                                               : std::ranges::count(entries, 0, &SparseEntry::code) > 0);
    queue_.add_sparse({kNoScore, draw, has_missing ? Missing::left : Missing::unseen}, entries, sparse->usual,
                      cut.bins());
    if (has_missing) queue_.add_sparse({kNoScore, draw, Missing::right}, entries, sparse->usual, cut.bins());
    return true;
  }

  void try_drawn_from(std::size_t first) {
    const std::size_t stride = in_whole_runs(node_.count);
    while (first < drawn_.size()) {
      std::size_t end = first + 1;
      if (!try_from_entries(first)) {
        while (columns_.all_dense() && end < drawn_.size() && (end - first + 1) * stride <= kFetchedCodes)
          ++end;
        for (std::size_t draw = first; draw < end; ++draw)
          fetch_codes(drawn_[draw], &codes_[(draw - first) * stride]);
        for (std::size_t draw = first; draw < end; ++draw)
          try_feature(draw, &codes_[(draw - first) * stride]);
      }
      first = end;
    }
  }

  void try_feature(std::uint32_t draw, std::int32_t* codes) {
    const std::uint32_t feature = drawn_[draw];
    const FeatureCuts& cut = job_.cuts[feature];
    const std::uint32_t bins = cut.categorical ? kCategoryLevels : cut.bins();
    const std::span node_codes(codes, node_.count);
    const bool has_missing = cut.has_missing && std::ranges::count(node_codes, 0) > 0;
    const Candidate kind{kNoScore, draw, has_missing ? Missing::left : Missing::unseen};
    if (settings_.random_thresholds) return try_random_threshold(kind, node_codes, bins);
    const bool may_be_constant = node_codes.front() == node_codes.back();
    if (may_be_constant && std::ranges::count(node_codes, codes[0]) == std::ssize(node_codes)) return;
    queue_.add_all(kind, codes, bins);
    if (has_missing) queue_.repeat_with_missing_right();
  }

  void try_random_threshold(Candidate kind, std::span<std::int32_t> node_codes, std::uint32_t bins) {
    const bool has_missing = kind.missing == Missing::left;
    std::uint32_t lowest = kUnlimited;
    std::uint32_t highest = 0;
    for (const std::uint32_t code : node_codes) {
      lowest = smaller(lowest, code - (has_missing ? 1 : 0));  // A missing code wraps to the top.
      highest = larger(highest, code);
    }
    kind.bin = random_bin_between(key_, drawn_[kind.feature], lowest + (has_missing ? 1 : 0), highest);
    queue_.add_one(kind, node_codes.data());
    if (!has_missing) return;
    std::ranges::replace(node_codes, 0, static_cast<std::int32_t>(bins));
    kind.missing = Missing::right;
    queue_.add_one(kind, node_codes.data());
  }

  /// Moves the values of the rows that go left to the front. Both sides keep their order.
  template <class T>
  HWY_INLINE std::size_t part(T* values, CodeRange left_codes) {
    const auto* codes = reinterpret_cast<const std::uint32_t*>(codes_.data());
    T* rights = reinterpret_cast<T*>(spare_.data());
    const std::size_t left = deal_by_codes(codes, left_codes, node_.count, values, values, rights);
    std::copy_n(rights, node_.count - left, values + left);
    return left;
  }

  Parting partition(const Candidate& best) {
    fetch_codes(drawn_[best.feature], codes_.data());
    const auto* codes = reinterpret_cast<const std::uint32_t*>(codes_.data());
    // Unsigned distances wrap on the wrong side, so the least of each is the nearest code on its side.
    std::uint32_t below = kUnlimited;
    std::uint32_t above = kUnlimited;
    for (std::size_t at = 0, count = node_.count; at < count; ++at) {
      below = smaller(below, best.bin - codes[at]);
      above = smaller(above, codes[at] - best.bin - 1);
    }
    const CodeRange left_codes{best.missing == Missing::right ? 1U : 0U, best.bin};
    part(node_.labels, left_codes);
    part(node_.weights, left_codes);
    return {static_cast<std::uint32_t>(part(node_.rows, left_codes)), best.bin - below, best.bin + 1 + above,
            queue_.left_is_heavier()};
  }

  const ForestJob& job_;
  const CartSettings settings_;
  const CodedColumns& columns_;
  const CodedRows& rows_;
  NodeEntries entries_;
  CategoryLevels levels_;
  std::uint32_t most_bins_ = 0;
  CandidateQueue queue_;

  NodeSamples node_ = {};
  std::uint64_t key_ = 0;
  NodeScale scale_;
  std::int32_t weight_ = 0;
  std::vector<Channel> channels_;
  Buffer<ClassEnd> class_ends_;  ///< After one that is always zero.
  std::vector<std::uint32_t> drawn_;
  Buffer<std::int32_t> weights_;
  Buffer<std::int32_t> targets_;
  std::vector<std::int32_t> ones_;
  Buffer<std::int32_t> codes_;
  Buffer<std::byte> spare_;
};

std::unique_ptr<CartSplitter> make_splitter(const ForestJob& job, const CodedColumns& columns,
                                            const CodedRows& rows) {
  if (columns.long_codes()) return std::make_unique<Splitter<std::uint16_t>>(job, columns, rows);
  return std::make_unique<Splitter<std::uint8_t>>(job, columns, rows);
}

}  // namespace tussock::cpu::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#if HWY_ONCE
namespace tussock::cpu {

HWY_EXPORT(make_splitter);

std::unique_ptr<CartSplitter> make_cart_splitter(const ForestJob& job, const CodedColumns& columns,
                                                 const CodedRows& rows) {
  return HWY_DYNAMIC_DISPATCH(make_splitter)(job, columns, rows);
}

}  // namespace tussock::cpu
#endif

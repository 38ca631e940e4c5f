// Boosting's splits on a categorical feature. The best division of categories is a cut in the order of their
// leaf weights (Fisher 1958), so the candidates are the first few from either end of that order.
#pragma once

#include "core/newton.h"
#include "core/sampling.h"

namespace tussock {

constexpr std::uint32_t kMostListed = 63;

/// The codes that a split sends right.
struct CategoryList {
  std::uint32_t count = 0;
  std::uint16_t codes[kMostListed + 1] = {};

  TUSSOCK_INLINE bool contains(std::uint32_t code) const {
    bool found = false;
    for (std::uint32_t at = 0; at < count; ++at) found |= codes[at] == code;
    return found;
  }

  /// Call once the split has been recorded.
  TUSSOCK_INLINE void add_missing(const GrownNode& split, bool feature_has_missing) {
    if (feature_has_missing && !split.missing_left) codes[count++] = 0;
  }
};

struct CategorySettings {
  std::uint32_t one_hot_below;  ///< With fewer categories than this, each is tried against the rest.
  std::uint32_t most_listed;
};

/// The leaf weight with its sign turned, but for the L1 penalty and limits.
template <class BinType>
TUSSOCK_INLINE float pull_of(const BinType& bin, const ScanRules& rules) {
  const auto gradient = BinType::in_steps(bin.gradient());
  const auto curvature = BinType::in_steps(bin.hessian()) + rules.terms_for(gradient).lambda;
  return static_cast<float>(gradient / larger<typename BinType::Real>(curvature, 0x1p-31F));
}

/// Orders a node's categories, with the code in the low half.
template <class BinType>
TUSSOCK_INLINE std::int64_t category_key(const BinType& bin, std::uint32_t code, const ScanRules& rules) {
  return order_key(pull_of(bin, rules)) * (std::int64_t{1} << 32) + code;
}

/// The search of one feature in one node. A Candidate's bin is its last category's rank, plus kMostListed if
/// ranks count from the top.
struct CategorySearch {
  std::uint32_t feature;
  std::uint32_t present;  ///< Categories that the node has.
  std::uint32_t ranks;    ///< Tried from each end.
  bool one_hot;
  std::uint32_t only_rank;  ///< Or kUnlimited.

  TUSSOCK_INLINE CategorySearch(const CategorySettings& settings, std::uint32_t searched,
                                std::uint32_t categories, std::uint32_t in_node, bool random,
                                std::uint64_t node_key)
      : feature(searched),
        present(in_node),
        ranks(smaller(present, categories < settings.one_hot_below ? kMostListed : settings.most_listed)),
        one_hot(categories < settings.one_hot_below),
        only_rank(random ? random_bin(node_key, searched, ranks) : kUnlimited) {}

  /// Calls visit(bin, sums of the listed categories) for each candidate. sums_at(from_top, rank) gives a
  /// category's sums. It is asked for the ranks in order.
  template <class SumsAt, class Visit>
  TUSSOCK_INLINE void for_each_candidate(const SumsAt& sums_at, const Visit& visit) const {
    for (std::uint32_t from_top = 0; from_top < (one_hot ? 1U : 2U); ++from_top) {
      Sums listed;
      for (std::uint32_t rank = 0; rank < ranks; ++rank) {
        listed = (one_hot ? Sums() : listed) + sums_at(from_top != 0, rank);
        if (only_rank == kUnlimited || rank == only_rank) visit(from_top * kMostListed + rank, listed);
      }
    }
  }

  /// Whether another candidate makes the same division, with the other side listed.
  TUSSOCK_INLINE bool has_mirror(std::uint32_t bin) const {
    const std::uint32_t others = present - (bin % kMostListed + 1);
    return only_rank == kUnlimited && (one_hot ? present == 2 : others > 0 && others <= ranks);
  }

  /// Categories that the node lacks go with those not listed. Knowing nothing of them, it should change their
  /// scores least, so of two mirrored candidates it takes the one that lists the side with the greater pull.
  template <class BinType, class SumsAt>
  TUSSOCK_INLINE void offer_all(BestSplit& best, const Sums& missing, const Sums& total,
                                const ScanRules& rules, const SumsAt& sums_at) const {
    for_each_candidate(sums_at, [&](std::uint32_t bin, const Sums& listed) {
      const auto strength = [&](const Sums& side) { return magnitude(pull_of(BinType::from(side), rules)); };
      if (has_mirror(bin) && strength(listed) < strength(total - missing - listed)) return;
      offer_bin<BinType>(best, {feature, bin}, total - listed, missing, total, rules);
    });
  }

  /// code_at(from_top, rank) gives a category's code.
  template <class CodeAt>
  TUSSOCK_INLINE void list(const Candidate& best, CategoryList& listed, const CodeAt& code_at) const {
    const std::uint32_t last = best.bin % kMostListed;
    listed.count = 0;
    for (std::uint32_t rank = one_hot ? last : 0; rank <= last; ++rank) {
      listed.codes[listed.count++] = static_cast<std::uint16_t>(code_at(best.bin >= kMostListed, rank));
    }
  }
};

}  // namespace tussock

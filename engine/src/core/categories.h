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

/// Orders a node's categories, with the code in the low half.
template <class BinType>
TUSSOCK_INLINE std::int64_t category_key(const BinType& bin, std::uint32_t code, const ScanRules& rules) {
  const auto gradient = BinType::in_steps(bin.gradient());
  const auto curvature = BinType::in_steps(bin.hessian()) + rules.terms_for(gradient).lambda;
  const auto ratio = static_cast<float>(gradient / larger<typename BinType::Real>(curvature, 0x1p-31F));
  return order_key(ratio) * (std::int64_t{1} << 32) + code;
}

/// The search of one feature in one node. A Candidate's bin is its last category's rank, plus kMostListed if
/// ranks count from the top.
struct CategorySearch {
  std::uint32_t feature;
  std::uint32_t ranks;  ///< Tried from each end.
  bool one_hot;
  std::uint32_t only_rank;  ///< Or kUnlimited.

  /// `present` is the number of the feature's `categories` that the node has.
  TUSSOCK_INLINE CategorySearch(const CategorySettings& settings, std::uint32_t searched,
                                std::uint32_t categories, std::uint32_t present, bool random,
                                std::uint64_t node_key)
      : feature(searched),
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

  template <class BinType, class SumsAt>
  TUSSOCK_INLINE void offer_all(BestSplit& best, const Sums& missing, const Sums& total,
                                const ScanRules& rules, const SumsAt& sums_at) const {
    for_each_candidate(sums_at, [&](std::uint32_t bin, const Sums& listed) {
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

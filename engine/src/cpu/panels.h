// The CPU's layout for building histograms.
//
// Codes are stored a second time, row by row, in panels of up to 32 features, so that one cache line serves
// all of a row's updates. There they are not bin numbers but slots: a feature's bins are dealt to 8 lanes in
// consecutive runs, and slot = step * 8 + lane. Running sums over the bins are then whole-vector additions,
// with no shuffle, and a feature with few bins takes few steps.
//
// Features with few bins are bundled: their bins are the digits of one byte, so one update serves them all.
#pragma once

#include <span>

#include "core/sampling.h"
#include "data/coded_columns.h"

namespace tussock::cpu {

constexpr std::uint32_t kLanes = 8;
constexpr std::uint32_t kPanelFeatures = 32;

/// Spare slots between features in a raw histogram, which keep equal slots in different cache sets.
constexpr std::uint32_t kRawPadding = 8;
constexpr std::uint32_t kByteRawStride = kMostByteBins + kRawPadding;

inline std::uint32_t slot_of_bin(std::uint32_t bin, std::uint32_t slots) {
  return bin % (slots / kLanes) * kLanes + bin / (slots / kLanes);
}

inline std::uint32_t bin_of_slot(std::uint32_t slot, std::uint32_t slots) {
  return slot % kLanes * (slots / kLanes) + slot / kLanes;
}

/// The slot of the next bin.
inline std::uint32_t next_slot(std::uint32_t slot, std::uint32_t slots) {
  return slot + kLanes < slots ? slot + kLanes : slot % kLanes + 1;
}

struct PanelFeature {
  std::uint32_t feature;
  std::uint32_t bins;
  std::uint32_t slots;  ///< Its bins, rounded up to whole vectors of scores.
  bool has_missing;
  bool categorical;
  std::uint32_t rank = 0;      ///< FeatureSampling::rank_in_tree().
  std::size_t first_slot = 0;  ///< Its place in a stored histogram.
  std::size_t raw_slot = 0;    ///< Its place in its group's raw histogram.
};

PanelFeature describe_feature(std::uint32_t feature, const FeatureCuts& cut);

/// One code of each row: a feature's slot, or a bundle's digits with the first feature's on top.
struct PanelColumn {
  std::span<const PanelFeature> features;
  const std::byte* codes = nullptr;  ///< Row 0's.
};

struct SparseBlock;

/// The slots of a plain SparseBlock that are scanned at a time.
constexpr std::size_t kSparsePiece = 512;

/// Features whose histograms are built in one pass over a node's rows.
struct FeatureGroup {
  std::span<const PanelColumn> columns;
  std::span<const PanelFeature> features;  ///< Of all its columns. The tree may not see all of a bundle.
  std::size_t row_bytes;                   ///< From one row's code to the next row's.
  std::size_t raw_stride;                  ///< Slots from one column to the next in a raw histogram.
  bool long_codes;
  bool adjacent;  ///< The columns are the bytes of one panel, in order.
  std::size_t raw_slots;
  std::size_t cells_per_row;  ///< On average, rounded up.
  /// Takes the place of `features`. Then raw_stride is twice the slots of its largest piece.
  const SparseBlock* sparse = nullptr;
  std::size_t first_slot = 0;   ///< The sparse block's place in a stored histogram.
  bool outgrows_cache = false;  ///< The panels are too large to stay in the last-level cache.
};

/// The features that one tree sees.
struct HistogramPlan {
  std::vector<PanelFeature> features;
  std::vector<PanelColumn> columns;
  std::vector<FeatureGroup> groups;
  std::size_t slots = 0;
  std::size_t cells_per_row = 0;
};

class Panels {
 public:
  /// Constant features are left out.
  Panels(const CodedColumns& columns, const Cuts& cuts, int threads, const Processes& holders);
  ~Panels();

  void plan(const FeatureSampling& sampling, std::uint64_t tree_key, HistogramPlan& plan) const;

 private:
  void make_columns(std::vector<PanelFeature> features, std::size_t rows);
  template <class Code>
  void fill(const CodedColumns& columns, int threads);

  std::vector<PanelFeature> features_;
  std::vector<PanelColumn> columns_;
  std::vector<SparseBlock> sparse_blocks_;
  std::vector<FeatureGroup> sparse_groups_;
  bool long_codes_;
  std::size_t row_bytes_ = 0;
  Buffer<std::byte> bytes_;
};

}  // namespace tussock::cpu

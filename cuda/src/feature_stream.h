// Raw features pass through the device a stretch at a time, and only their codes stay.
#pragma once

#include "arena.h"
#include "data/cuts.h"

namespace tussock::cuda {

/// The rows to take at a time if each needs `floats` floats of device memory.
std::size_t rows_per_stretch(std::size_t rows, std::size_t floats, std::size_t usable_bytes);

/// Returns a view that kernels can read: of a copy in `room`, unless the features are on the device already.
MatrixView place_on_device(Device& device, MatrixView features, Span<float> room, int threads);

/// The binned training data.
class CodedFeatures {
 public:
  CodedFeatures(MatrixView features, const Cuts& cuts, std::size_t usable_bytes);

  const Codes& codes() const { return codes_; }
  std::span<const FeatureBins> bins() const { return bins_; }
  /// In a histogram of all features.
  std::uint32_t slots() const { return slots_; }

  void carve(Arena& arena);
  void fill(Device& device, int threads) const;

 private:
  MatrixView features_;
  std::size_t stretch_rows_;
  std::vector<FeatureBins> bins_;
  std::vector<float> thresholds_;
  std::uint32_t slots_ = 0;
  Codes codes_;
  Span<float> staging_;
};

}  // namespace tussock::cuda

#include "feature_stream.h"

#include "fail.h"
#include "parallel/parallel.h"

namespace tussock::cuda {

std::size_t rows_per_stretch(std::size_t rows, std::size_t floats, std::size_t usable_bytes) {
  constexpr std::size_t kMostBytes = std::size_t{64} << 20;
  const std::size_t fitting =
      smaller(kMostBytes, usable_bytes / 16) / sizeof(float) / larger<std::size_t>(floats, 1);
  return larger<std::size_t>(smaller(fitting, rows), 1);
}

MatrixView place_on_device(Device& device, MatrixView features, Span<float> room, int threads) {
  constexpr std::size_t kBlockRows = 1024;
  if (features.data.on_device) {
    device.accept_foreign(features.data.address);
    return features;
  }
  const std::size_t size = features.rows * features.columns;
  if (!features.data.doubles && features.column_stride == 1 && features.row_stride == features.columns) {
    device.upload(room, {static_cast<const float*>(features.data.address), size});
  } else {
    Matrix packed{features.rows, features.columns};
    parallel_blocks(features.rows, kBlockRows, threads, [&](std::size_t begin, std::size_t end, int) {
      copy_rows(features.slice(begin, end - begin), packed.row(begin).data());
    });
    device.upload(room, packed.values);
  }
  return {room.data, features.rows, features.columns};
}

CodedFeatures::CodedFeatures(MatrixView features, const Cuts& cuts, std::size_t usable_bytes)
    : features_(features),
      stretch_rows_(features.data.on_device
                        ? features.rows
                        : rows_per_stretch(features.rows, features.columns, usable_bytes)) {
  constexpr std::uint32_t kMostSlots = 1U << 30;
  constexpr std::uint32_t kSectorWords = 8;
  for (const FeatureCuts& cut : cuts) {
    bins_.push_back({cut.bins(), static_cast<std::uint32_t>(thresholds_.size()), slots_, cut.has_missing});
    thresholds_.insert(thresholds_.end(), cut.thresholds.begin(), cut.thresholds.end());
    slots_ += cut.bins() > 1 ? cut.bins() : 0;
    if (slots_ > kMostSlots)
      fail_device("on CUDA the features may have {} bins in all; lower max_bin", kMostSlots);
  }
  codes_.word_shift = needs_long_codes(cuts) ? 1 : 2;
  codes_.row_words = ceil_divide(static_cast<std::uint32_t>(cuts.size()), codes_.per_word());
  // Memory is read in sectors, and a row that straddles two costs both.
  const std::uint32_t padded = ceil_divide(codes_.row_words, kSectorWords) * kSectorWords;
  if (padded - codes_.row_words <= padded / kSectorWords) codes_.row_words = padded;
}

void CodedFeatures::carve(Arena& arena) {
  arena.carve(codes_.features, bins_.size());
  arena.carve(codes_.thresholds, thresholds_.size());
  arena.carve(codes_.words, features_.rows * codes_.row_words);
  arena.carve(staging_, features_.data.on_device ? 0 : stretch_rows_ * features_.columns);
}

void CodedFeatures::fill(Device& device, int threads) const {
  device.upload(codes_.features, bins_);
  device.upload(codes_.thresholds, thresholds_);
  for (std::size_t first = 0; first < features_.rows; first += stretch_rows_) {
    const MatrixView stretch = features_.slice(first, smaller(stretch_rows_, features_.rows - first));
    device.launch(CodeRows{codes_, place_on_device(device, stretch, staging_, threads), first},
                  device.limits().grid_for(stretch.rows * codes_.row_words));
  }
}

}  // namespace tussock::cuda

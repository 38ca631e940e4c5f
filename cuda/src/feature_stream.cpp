#include "feature_stream.h"

#include <algorithm>

#include "fail.h"
#include "parallel/parallel.h"

namespace tussock::cuda {

StagedRows::StagedRows(MatrixView features, std::size_t more_floats, std::size_t usable_bytes)
    : StagedRows(features) {
  constexpr std::size_t kMostBytes = std::size_t{64} << 20;
  const std::size_t floats = more_floats + (features.data.on_device ? 0 : features.columns);
  if (floats == 0 || features.is_sparse()) return;
  stretch_rows_ = std::clamp<std::size_t>(smaller(kMostBytes, usable_bytes / 16) / sizeof(float) / floats, 1,
                                          stretch_rows_);
}

void StagedRows::carve(Arena& arena) {
  const bool sparse = features_.is_sparse();
  arena.carve(values_, sparse                     ? features_.entry_count()
                       : features_.data.on_device ? 0
                                                  : stretch_rows_ * features_.columns);
  arena.carve(row_starts_, sparse ? features_.rows + 1 : 0);
  arena.carve(columns_, sparse ? features_.entry_count() : 0);
}

MatrixView StagedRows::place_sparse(Device& device) const {
  const std::int64_t first = features_.sparse.row_starts[0];
  std::vector<std::int64_t> starts(row_starts_.size);
  for (std::size_t row = 0; row < starts.size(); ++row)
    starts[row] = features_.sparse.row_starts[row] - first;
  std::vector<float> values(values_.size);
  copy_rows({features_.data + first, values.size(), 1}, values.data());
  device.upload(row_starts_, starts);
  device.upload(columns_, {features_.sparse.columns + first, columns_.size});
  device.upload(values_, values);
  return {values_.data,
          features_.rows,
          features_.columns,
          0,
          0,
          {row_starts_.data, columns_.data, features_.sparse.absent}};
}

MatrixView StagedRows::place(Device& device, std::size_t first_row, int threads) const {
  constexpr std::size_t kBlockRows = 1024;
  if (features_.is_sparse()) return place_sparse(device);
  const MatrixView stretch = features_.slice(first_row, smaller(stretch_rows_, features_.rows - first_row));
  if (stretch.data.on_device) {
    device.accept_foreign(stretch);
    return stretch;
  }
  if (!stretch.data.doubles && stretch.column_stride == 1 && stretch.row_stride == stretch.columns) {
    device.upload(values_, {static_cast<const float*>(stretch.data.address), stretch.entry_count()});
  } else {
    Matrix packed{stretch.rows, stretch.columns};
    parallel_blocks(stretch.rows, kBlockRows, threads, [&](std::size_t begin, std::size_t end, int) {
      copy_rows(stretch.slice(begin, end - begin), packed.row(begin).data());
    });
    device.upload(values_, packed.values);
  }
  return {values_.data, stretch.rows, stretch.columns};
}

CodedFeatures::CodedFeatures(MatrixView features, const Cuts& cuts, std::size_t usable_bytes)
    : features_(features), staged_(features, 0, usable_bytes) {
  constexpr std::uint32_t kMostSlots = 1U << 30;
  constexpr std::uint32_t kSectorWords = 8;
  for (const FeatureCuts& cut : cuts) {
    bins_.push_back({cut.bins(), static_cast<std::uint32_t>(thresholds_.size()), slots_,
                     cut.code_of(features.sparse.absent), cut.has_missing, cut.categorical});
    thresholds_.insert(thresholds_.end(), cut.thresholds.begin(), cut.thresholds.end());
    slots_ += cut.bins() > 1 ? cut.bins() : 0;
    if (slots_ > kMostSlots)
      fail_device("on CUDA the features may have {} bins in all; lower max_bin", kMostSlots);
  }
  if (features.is_sparse()) return;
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
  arena.carve(codes_.entries, features_.is_sparse() ? features_.entry_count() : 0);
  staged_.carve(arena);
}

void CodedFeatures::fill(Device& device, int threads) {
  device.upload(codes_.features, bins_);
  device.upload(codes_.thresholds, thresholds_);
  for (std::size_t first = 0; first < features_.rows; first += staged_.stretch_rows()) {
    const MatrixView stretch = staged_.place(device, first, threads);
    codes_.sparse = stretch.sparse;
    device.launch(CodeRows{codes_, stretch, first},
                  device.limits().grid_for(stretch.rows * codes_.row_words + codes_.entries.size));
  }
}

}  // namespace tussock::cuda

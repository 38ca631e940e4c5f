#include <algorithm>

#include "fail.h"
#include "names.h"
#include "parallel/parallel.h"
#include "window/aligned.h"

namespace tussock {
namespace {

constexpr std::size_t kWindowsPerTask = 256;

/// What is kept of a recording once its samples are no longer needed.
struct RecordingWindows {
  std::vector<WindowPlace> places;
  Matrix features;
  Repairs repairs;
  bool changed_rate = false;
};

RecordingWindows compute_windows(AlignedRecording aligned, const WindowLayout& layout,
                                 ExtractorFactory make_extractor, std::size_t feature_count, int threads) {
  Matrix features{aligned.places.size(), feature_count};
  const std::size_t channels = layout.channels.size();
  parallel_blocks(features.rows, kWindowsPerTask, threads, [&](std::size_t begin, std::size_t end, int) {
    const std::unique_ptr<FeatureExtractor> extractor = make_extractor(layout);
    for (std::size_t row = begin; row < end; ++row) {
      extractor->compute(std::span(aligned.samples).subspan(row * channels, channels), features.row(row));
    }
  });
  return {std::move(aligned.places), std::move(features), aligned.repairs, aligned.changed_rate};
}

void report(std::span<const Recording> recordings, std::span<const RecordingWindows> results,
            const WindowLayout& layout, const NoteSink& notes) {
  const auto names_where = [&](const auto& applies) {
    std::vector<std::string> names;
    for (std::size_t index = 0; index < results.size(); ++index) {
      if (applies(results[index])) names.push_back(recordings[index].name);
    }
    return list_some(names);
  };
  for (const RepairKind& kind : kRepairKinds) {
    std::size_t total = 0;
    for (const RecordingWindows& result : results) total += result.repairs.*kind.count;
    if (total == 0) continue;
    notes(fmt::format("{}: {} in {}", kind.description, total,
                      names_where([&](const auto& result) { return result.repairs.*kind.count > 0; })));
  }
  const std::string resampled = names_where([](const auto& result) { return result.changed_rate; });
  if (!resampled.empty()) {
    notes(fmt::format("resampled from another rate ({:.6g} Hz is wanted of the fastest channel): {}",
                      layout.channels[layout.lead()].rate, resampled));
  }
  const std::string empty = names_where([](const auto& result) { return result.places.empty(); });
  if (!empty.empty()) notes(fmt::format("no window of {:.6g} s fits in {}", layout.window, empty));
}

}  // namespace

Repairs worst_of(Repairs one, const Repairs& other) {
  for (const RepairKind& kind : kRepairKinds) one.*kind.count = std::max(one.*kind.count, other.*kind.count);
  return one;
}

WindowTable extract_features(std::span<const Recording> recordings, const WindowLayout& layout,
                             ExtractorFactory make_extractor, const WindowOptions& options,
                             const NoteSink& notes) {
  check_layout(layout);
  if (options.block > 0 && options.block < layout.window) {
    fail_usage("a block of {} s cannot hold a window of {} s; see --split and --window", options.block,
               layout.window);
  }
  WindowTable table{.names = make_extractor(layout)->names()};
  const int threads = resolve_threads(options.threads);
  const bool few_recordings = recordings.size() < static_cast<std::size_t>(threads);
  std::vector<RecordingWindows> results(recordings.size());
  parallel_for(recordings.size(), few_recordings ? 1 : threads, [&](std::size_t index, int) {
    results[index] = compute_windows(align(recordings[index], layout, options.block), layout, make_extractor,
                                     table.names.size(), few_recordings ? threads : 1);
  });
  if (notes) report(recordings, results, layout, notes);

  std::vector<float> values;
  for (std::size_t index = 0; index < results.size(); ++index) {
    for (const WindowPlace& place : results[index].places)
      table.places.push_back({index, place.block, place.time, place.speed});
    values.insert(values.end(), results[index].features.values.begin(), results[index].features.values.end());
  }
  if (table.places.empty()) {
    fail_data(
        "no recording covers a window of {:.6g} s in all its channels without a long gap; train with a "
        "shorter --window, or with --time none --rate HZ if the stamps tell only when bursts of samples "
        "arrived",
        layout.window);
  }
  table.features = {table.places.size(), table.names.size(), std::move(values)};
  return table;
}

}  // namespace tussock

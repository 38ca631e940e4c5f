#include <algorithm>
#include <array>

#include "fail.h"
#include "names.h"
#include "parallel/parallel.h"
#include "window/aligned.h"

namespace tussock {
namespace {

constexpr std::size_t kWindowsPerTask = 256;

struct RepairKind {
  std::size_t Repairs::* count;
  const char* description;
};

constexpr std::array<RepairKind, 5> kRepairKinds = {{
    {&Repairs::missing, "missing samples, treated as gaps"},
    {&Repairs::out_of_order, "samples dropped because their time repeats or runs back"},
    {&Repairs::short_gaps, "short gaps, filled by resampling"},
    {&Repairs::long_gaps, "long gaps, at which windows end"},
    {&Repairs::jittered, "uneven steps (jitter), evened out by resampling"},
}};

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
    std::vector<std::span<const double>> window(channels);
    for (std::size_t row = begin; row < end; ++row) {
      for (std::size_t channel = 0; channel < channels; ++channel) {
        const std::size_t count = row == begin ? layout.samples(channel) : window[channel].size();
        window[channel] = {&aligned.tracks[channel].values[aligned.starts[row * channels + channel]], count};
      }
      extractor->compute(window, features.row(row));
    }
  });
  // A gap in a stream is in each of its channels, so the worst channel speaks for the recording.
  Repairs worst;
  for (const Track& track : aligned.tracks) {
    for (const RepairKind& kind : kRepairKinds) {
      worst.*kind.count = std::max(worst.*kind.count, track.repairs.*kind.count);
    }
  }
  return {std::move(aligned.places), std::move(features), worst, aligned.changed_rate};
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
      table.places.push_back({index, place.block, place.time});
    values.insert(values.end(), results[index].features.values.begin(), results[index].features.values.end());
  }
  if (table.places.empty()) {
    fail_data(
        "no recording covers a window of {:.6g} s in all its channels without a long gap; train with a "
        "shorter --window",
        layout.window);
  }
  table.features = {table.places.size(), table.names.size(), std::move(values)};
  return table;
}

}  // namespace tussock

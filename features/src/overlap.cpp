// Finds recordings that share samples. Each run of 32 rows has a rolling hash, and the hash itself decides
// whether the run is kept as a fingerprint, so two copies of a stretch keep the same runs wherever they
// start. Sorting the fingerprints then brings the copies together.
#include <algorithm>
#include <array>

#include "core/random.h"
#include "parallel/parallel.h"
#include "tussock/disjoint_sets.h"
#include "tussock/recording.h"

namespace tussock {
namespace {

constexpr std::size_t kRunRows = 32;
constexpr std::uint64_t kKeepOneIn = 8;
/// A resting sensor flickers among a few values, and could repeat a run of them by chance.
constexpr std::ptrdiff_t kFewestDistinctRows = 16;

template <class Range>
std::uint64_t hash_in_order(const Range& items) {
  std::uint64_t hash = 0;
  for (const auto item : items) hash = derive_key(hash, item);
  return hash;
}

/// Independent of the order of the columns, and of digits beyond float32 that saving again may change.
std::vector<std::uint64_t> hash_rows(const Stream& stream) {
  std::vector<std::uint64_t> rows(stream.stamps.size());
  for (const Channel& channel : stream.channels) {
    const std::uint64_t key = hash_in_order(folded_name(channel.name));
    for (std::size_t row = 0; row < rows.size(); ++row) {
      rows[row] += derive_key(key, same_bits<std::uint32_t>(static_cast<float>(channel.values[row]) + 0.0F));
    }
  }
  return rows;
}

bool is_varied(std::span<const std::uint64_t> run) {
  std::array<std::uint64_t, kRunRows> sorted = {};
  std::ranges::copy(run, sorted.begin());
  std::ranges::sort(sorted);
  return std::unique(sorted.begin(), sorted.end()) - sorted.begin() >= kFewestDistinctRows;
}

/// Only the fastest stream counts: a slow one, such as a commanded speed, may well be the same in every run.
std::vector<std::uint64_t> fingerprints(const Recording& recording) {
  if (recording.streams.empty()) return {};
  const std::vector<std::uint64_t> rows = hash_rows(*std::ranges::max_element(
      recording.streams, {}, [](const Stream& stream) { return stream.stamps.size(); }));
  std::vector<std::uint64_t> kept;
  std::uint64_t hash = 0;
  for (std::size_t end = 1; end <= rows.size(); ++end) {
    // A row has been shifted out of the hash kRunRows steps after it came in.
    hash = (hash << (64 / kRunRows)) + rows[end - 1];
    if (end < kRunRows || derive_key(hash, 0) % kKeepOneIn != 0) continue;
    const auto run = std::span(rows).subspan(end - kRunRows, kRunRows);
    if (is_varied(run)) kept.push_back(hash_in_order(run));
  }
  return kept;
}

}  // namespace

std::vector<std::size_t> find_shared_samples(std::span<const Recording> recordings, int threads) {
  std::vector<std::vector<std::uint64_t>> prints(recordings.size());
  parallel_for(recordings.size(), resolve_threads(threads),
               [&](std::size_t index, int) { prints[index] = fingerprints(recordings[index]); });
  std::vector<std::pair<std::uint64_t, std::size_t>> owners;
  for (std::size_t index = 0; index < prints.size(); ++index) {
    for (const std::uint64_t print : prints[index]) owners.emplace_back(print, index);
  }
  std::ranges::sort(owners);

  DisjointSets sharing(recordings.size());
  for (std::size_t at = 1; at < owners.size(); ++at) {
    if (owners[at].first == owners[at - 1].first) sharing.join(owners[at].second, owners[at - 1].second);
  }
  std::vector<std::size_t> firsts(recordings.size());
  for (std::size_t index = 0; index < firsts.size(); ++index) firsts[index] = sharing.first(index);
  return firsts;
}

}  // namespace tussock

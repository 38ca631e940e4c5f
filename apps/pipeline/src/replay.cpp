#include "tussock/replay.h"

#include <fmt/format.h>

#include <algorithm>
#include <utility>

namespace tussock {
namespace {

OnlineOptions with_streams(OnlineOptions options, const Recording& recording) {
  options.streams = stream_layouts(recording);
  return options;
}

}  // namespace

void replay(OnlineClassifier& classifier, std::span<const Stream> streams, const DecisionSink& take) {
  std::vector<std::size_t> rows(streams.size());
  std::vector<double> values;
  while (true) {
    std::optional<std::size_t> first;
    for (std::size_t at = 0; at < streams.size(); ++at) {
      if (rows[at] == streams[at].stamps.size()) continue;
      if (!first || streams[at].stamps[rows[at]] < streams[*first].stamps[rows[*first]]) first = at;
    }
    if (!first) return;
    const std::size_t row = rows[*first]++;
    values.clear();
    for (const Channel& channel : streams[*first].channels) values.push_back(channel.values.at(row));
    std::ranges::for_each(classifier.push(*first, streams[*first].stamps[row], values), std::cref(take));
  }
}

ReplaySession::ReplaySession(const Model& model, OnlineOptions options, const Recording& first,
                             DecisionSink take, NoteSink notes)
    : classifier_(model, with_streams(std::move(options), first)),
      take_(std::move(take)),
      notes_(std::move(notes)) {}

void ReplaySession::push(std::span<const Stream> streams) {
  replay(classifier_, streams, [this](const Decision& decision) { pass_on(decision); });
  // A live run may never end, so each kind of trouble is told when it first occurs and whenever it doubles.
  note_repairs(2);
}

std::size_t ReplaySession::finish() {
  for (const Decision& decision : classifier_.finish()) pass_on(decision);
  note_repairs(1);
  return classified_;
}

void ReplaySession::pass_on(const Decision& decision) {
  const bool is_news = decision.status != std::exchange(status_, decision.status);
  if (!decision.probabilities.empty()) {
    ++classified_;
  } else if (is_news && notes_) {
    notes_(fmt::format("no decision from {:.3f} s on: channel \"{}\" {}",
                       static_cast<double>(decision.stamp) / 1e9, decision.channel,
                       decision.status == Decision::Status::stale ? "is stale" : "has changed its rate"));
  }
  take_(decision);
}

void ReplaySession::note_repairs(std::size_t growth) {
  const Repairs repairs = classifier_.repairs();
  for (const RepairKind& kind : kRepairKinds) {
    if (!notes_ || repairs.*kind.count <= growth * noted_.*kind.count) continue;
    noted_.*kind.count = repairs.*kind.count;
    notes_(fmt::format("{}: {}", kind.description, repairs.*kind.count));
  }
}

}  // namespace tussock

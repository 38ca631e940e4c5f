#include "tussock/replay.h"

#include <algorithm>

namespace tussock {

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

}  // namespace tussock

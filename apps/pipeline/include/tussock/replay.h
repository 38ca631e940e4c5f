// Feeds logged samples to an OnlineClassifier, and writes down its decisions.
#pragma once

#include <functional>
#include <span>
#include <string>

#include "tussock/online.h"

namespace tussock {

using DecisionSink = std::function<void(const Decision&)>;

/// Pushes the samples of all streams in order of time, and does not call finish(). The classifier's streams
/// must be these, as stream_layouts() gives them.
void replay(OnlineClassifier& classifier, std::span<const Stream> streams, const DecisionSink& take);

/// One line of JSON: `time` in seconds, `label`, `probabilities` by class, and `recording` unless that is
/// empty.
std::string json_line(const Decision& decision, std::span<const std::string> classes,
                      const std::string& recording = {});

}  // namespace tussock

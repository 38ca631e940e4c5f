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

/// Classifies one recording, whole or in pieces, and tells in notes of any trouble with its samples.
class ReplaySession {
 public:
  /// `first` holds the recording's first samples, or all of them. They give the streams and their rates, and
  /// are not pushed. `take` gets every decision, those without probabilities too.
  ReplaySession(const Model& model, OnlineOptions options, const Recording& first, DecisionSink take,
                NoteSink notes);

  /// The next rows of each of the streams.
  void push(std::span<const Stream> streams);
  /// Returns how many windows were classified.
  std::size_t finish();

 private:
  void pass_on(const Decision& decision);
  void note_repairs(std::size_t growth);

  OnlineClassifier classifier_;
  DecisionSink take_;
  NoteSink notes_;
  Decision::Status status_ = Decision::Status::classified;
  Repairs noted_;
  std::size_t classified_ = 0;
};

/// One line of JSON: `time` in seconds, `label`, `probabilities` by class, and `recording` unless that is
/// empty.
std::string json_line(const Decision& decision, std::span<const std::string> classes,
                      const std::string& recording = {});

}  // namespace tussock

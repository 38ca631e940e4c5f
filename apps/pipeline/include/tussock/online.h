// Classifies sensor streams as they arrive, with the features and probabilities of training.
//
//   OnlineClassifier classifier(Model::load("terrain.model"));   // streams() lists the channels it takes
//   for (const Decision& decision : classifier.push(0, nanoseconds, imu_values)) use(decision.label);
#pragma once

#include <cstdint>
#include <memory>
#include <span>
#include <string>
#include <string_view>
#include <vector>

#include "tussock/live_windows.h"
#include "tussock/model.h"

namespace tussock {

struct OnlineOptions {
  /// What will be pushed. By default the model's channels, one stream for each of their rates.
  std::vector<StreamLayout> streams = {};
  /// The label is "unsure" if no class is this probable.
  double min_confidence = 0;
  /// The label is "stopped" below this mean speed, if the model was trained with a named speed. 0 never
  /// stops.
  double stopped_speed = 0.01;
  /// If above 0, probabilities pass through a hidden Markov filter, in which the ground changes with this
  /// chance at each hop. 0.01 steadies the label well.
  double switch_probability = 0;
  /// Seconds by which one stream may trail another before it counts as stale.
  double max_lag = 2;
};

struct Decision {
  enum class Status { classified, unsure, stopped, stale, wrong_rate };

  std::int64_t stamp = 0;  ///< Of the window's end, in nanoseconds on the streams' clock.
  Status status = Status::classified;
  /// The likeliest class if classified, and otherwise the name of the status. Like `channel` it is followed
  /// by a null character, and lives as long as the classifier.
  std::string_view label = "";
  /// One for each of classes(). Empty if the status is stale or wrong_rate; see LiveWindow::Fault.
  std::span<const float> probabilities = {};
  std::string_view channel = "";  ///< The one that is stale or at the wrong rate; otherwise empty.
};

/// Neither allocates nor locks after construction, except to throw. For one thread at a time.
///
/// Samples may be pushed in any chunks and order of streams, within `max_lag`: the probabilities are exactly
/// those that prediction gives for the same recording. NaN and infinite values are missing samples. A sample
/// that is out of order is dropped, and a clock that goes back by over 0.25 s starts a new recording.
class OnlineClassifier {
 public:
  /// Throws Error unless the model is of signals, the options are in range, and the streams have all of the
  /// model's channels at rates that can be resampled to its own.
  explicit OnlineClassifier(const Model& model, const OnlineOptions& options = {});
  OnlineClassifier(OnlineClassifier&&) noexcept;
  OnlineClassifier& operator=(OnlineClassifier&&) noexcept;
  ~OnlineClassifier();

  const std::vector<std::string>& classes() const;
  const std::vector<StreamLayout>& streams() const;

  /// Takes one value for each channel of streams()[stream], and returns the decisions that this completes:
  /// mostly none, and one each hop. They are valid until the next push() or finish(). `stamp` is in
  /// nanoseconds, on a clock that all streams share. Throws a usage Error for a wrong stream or size.
  std::span<const Decision> push(std::size_t stream, std::int64_t stamp, std::span<const double> values);
  /// Decides the windows that were waiting for a late stream. The next push() starts a new recording.
  std::span<const Decision> finish();

  /// What has been wrong with the input since construction.
  Repairs repairs() const;

 private:
  class State;
  std::unique_ptr<State> state_;
};

}  // namespace tussock

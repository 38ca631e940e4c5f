#include "tussock/online.h"

#include <algorithm>

#include "fail.h"
#include "tussock/recipe.h"
#include "tussock/scores.h"

namespace tussock {
namespace {

/// The forward pass of a hidden Markov model whose ground changes to any other with equal chance.
class MarkovFilter {
 public:
  MarkovFilter(std::size_t classes, double switch_probability)
      : belief_(classes), switch_probability_(switch_probability) {
    forget();
  }

  void forget() { std::ranges::fill(belief_, 1 / static_cast<double>(belief_.size())); }

  /// Replaces one window's probabilities by those given all windows so far.
  void update(std::span<float> probabilities) {
    const double from_each_other = switch_probability_ / static_cast<double>(belief_.size() - 1);
    double total = 0;
    for (std::size_t at = 0; at < belief_.size(); ++at) {
      const double prior = belief_[at] * (1 - switch_probability_) + (1 - belief_[at]) * from_each_other;
      total += belief_[at] = prior * probabilities[at];
    }
    for (std::size_t at = 0; at < belief_.size(); ++at) probabilities[at] = belief_[at] /= total;
  }

 private:
  std::vector<double> belief_;
  double switch_probability_;
};

FittedRecipe recipe_for_streams(const Model& model, const OnlineOptions& options) {
  if (model.recipe().empty() || model.schema().classes.size() < 2) {
    fail_usage("the model is of a table; only one trained on signals can classify streams");
  }
  if (!(options.min_confidence >= 0 && options.min_confidence <= 1)) {
    fail_usage("min_confidence must be from 0 to 1, not {}", options.min_confidence);
  }
  if (!(options.switch_probability >= 0 && options.switch_probability < 1)) {
    fail_usage("switch_probability must be at least 0 and below 1, not {}", options.switch_probability);
  }
  if (!(options.stopped_speed >= 0))
    fail_usage("stopped_speed must be 0 or more, not {}", options.stopped_speed);
  return recipe_of(model);
}

}  // namespace

class OnlineClassifier::State {
 public:
  State(const Model& trained, const OnlineOptions& chosen)
      : model(trained),
        recipe(recipe_for_streams(trained, chosen)),
        windows(recipe.layout, chosen.streams, chosen.max_lag),
        options_(chosen),
        extractor_(find_recipe(recipe.name).make_extractor(recipe.layout)),
        filter_(model.prediction_width(), chosen.switch_probability),
        features_(model.schema().features.size()),
        decisions_(windows.most_at_once()),
        probabilities_{decisions_.size(), model.prediction_width()} {}

  std::span<const Decision> decide_ready_windows() {
    std::size_t count = 0;
    for (; count < decisions_.size(); ++count) {
      const std::optional<LiveWindow> window = windows.next();
      if (!window) break;
      // Samples before a pause, a fault or a new recording say little about the ground after it.
      const double elapsed = static_cast<double>(window->stamp - last_classified_) / 1e9;
      if (elapsed <= 0 || elapsed > recipe.layout.hop + recipe.layout.window / 2) filter_.forget();
      decisions_[count] =
          window->samples.empty() ? refuse(*window) : classify(*window, probabilities_.row(count));
    }
    return std::span(decisions_).first(count);
  }

  void forget() { filter_.forget(); }

  Model model;
  FittedRecipe recipe;
  LiveWindows windows;

 private:
  Decision refuse(const LiveWindow& window) const {
    const std::string& channel = recipe.layout.channels[window.channel].name;
    if (window.fault == LiveWindow::Fault::stale)
      return {window.stamp, Decision::Status::stale, "stale", {}, channel};
    return {window.stamp, Decision::Status::wrong_rate, "wrong_rate", {}, channel};
  }

  Decision classify(const LiveWindow& window, std::span<float> probabilities) {
    const float speed = mean_speed(recipe.layout, window.samples);
    extractor_->compute(window.samples, features_);
    model.predict_row(features_, probabilities, recipe.ensemble_at(speed));
    last_classified_ = window.stamp;
    if (speed < options_.stopped_speed)
      return {window.stamp, Decision::Status::stopped, "stopped", probabilities};

    if (options_.switch_probability > 0) filter_.update(probabilities);
    const std::size_t likeliest = likeliest_class(probabilities);
    if (probabilities[likeliest] < options_.min_confidence) {
      return {window.stamp, Decision::Status::unsure, "unsure", probabilities};
    }
    return {window.stamp, Decision::Status::classified, model.schema().classes[likeliest], probabilities};
  }

  OnlineOptions options_;
  std::unique_ptr<FeatureExtractor> extractor_;
  MarkovFilter filter_;
  std::vector<float> features_;
  std::vector<Decision> decisions_;
  Matrix probabilities_;  ///< A row for each of `decisions_`.
  std::int64_t last_classified_ = 0;
};

OnlineClassifier::OnlineClassifier(const Model& model, const OnlineOptions& options)
    : state_(std::make_unique<State>(model, options)) {}
OnlineClassifier::OnlineClassifier(OnlineClassifier&&) noexcept = default;
OnlineClassifier& OnlineClassifier::operator=(OnlineClassifier&&) noexcept = default;
OnlineClassifier::~OnlineClassifier() = default;

const std::vector<std::string>& OnlineClassifier::classes() const { return state_->model.schema().classes; }

const std::vector<StreamLayout>& OnlineClassifier::streams() const { return state_->windows.streams(); }

std::span<const Decision> OnlineClassifier::push(std::size_t stream, std::int64_t stamp,
                                                 std::span<const double> values) {
  state_->windows.push(stream, stamp, values);
  return state_->decide_ready_windows();
}

std::span<const Decision> OnlineClassifier::finish() {
  state_->windows.finish();
  const std::span<const Decision> decisions = state_->decide_ready_windows();
  state_->forget();
  return decisions;
}

Repairs OnlineClassifier::repairs() const { return state_->windows.repairs(); }

}  // namespace tussock

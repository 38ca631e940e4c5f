// Results go to standard output; notes, errors and progress go to standard error.
#pragma once

#include <chrono>
#include <exception>
#include <string>
#include <string_view>
#include <vector>

#include "tussock/train.h"

namespace tussock::trainer {

/// Standard output is a pipe whose reader has all it wants, as `head` does. That is no failure.
struct ReaderLeft : std::exception {};

/// For all processes but the first, which speaks for them.
void silence();

/// Throws ReaderLeft, or a data Error if the text cannot be written.
void print_result(std::string_view text);

void print_message(const char* kind, const char* text) noexcept;
void print_note(const std::string& note);

/// All that print_note() has printed, for the report.
std::vector<std::string> printed_notes();

/// Drawn only if standard error is a terminal, and erased at the end.
class ProgressBar {
 public:
  explicit ProgressBar(std::string activity);
  ProgressBar(const ProgressBar&) = delete;
  ProgressBar& operator=(const ProgressBar&) = delete;
  ~ProgressBar();

  /// Always true, so that it can serve as TrainOptions::on_progress.
  bool operator()(const Progress& progress);

 private:
  using Clock = std::chrono::steady_clock;

  std::string activity_;
  Clock::time_point start_ = Clock::now();
  Clock::time_point next_drawing_ = start_;
};

}  // namespace tussock::trainer

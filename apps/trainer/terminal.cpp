#include "terminal.h"

#include <unistd.h>

#include <cerrno>
#include <cstdio>
#include <mutex>
#include <system_error>

#include "fail.h"

namespace tussock::trainer {
namespace {

// Like the standard error that it mirrors, there is one for the process.
std::mutex notes_mutex;
std::vector<std::string> notes;

bool is_silent = false;

bool on_terminal() { return !is_silent && isatty(STDERR_FILENO) == 1; }

/// What clears the line that a progress bar may be on.
const char* erase_line() { return on_terminal() ? "\r\x1b[K" : ""; }

}  // namespace

void silence() { is_silent = true; }

void print_result(std::string_view text) {
  if (is_silent) return;
  if (std::fwrite(text.data(), 1, text.size(), stdout) == text.size() && std::fflush(stdout) == 0) return;
  if (errno == EPIPE) throw ReaderLeft();
  fail_data("cannot write to standard output: {}", std::generic_category().message(errno));
}

void print_message(const char* kind, const char* text) noexcept {
  if (!is_silent) std::fprintf(stderr, "%s%s: %s\n", erase_line(), kind, text);
}

void print_note(const std::string& note) {
  const std::lock_guard lock(notes_mutex);
  notes.push_back(note);
  print_message("note", note.c_str());
}

std::vector<std::string> printed_notes() {
  const std::lock_guard lock(notes_mutex);
  return notes;
}

ProgressBar::ProgressBar(std::string activity) : activity_(std::move(activity)) {}

ProgressBar::~ProgressBar() { std::fputs(erase_line(), stderr); }

bool ProgressBar::operator()(const Progress& progress) {
  constexpr int kWidth = 30;
  constexpr std::chrono::milliseconds kBetweenDrawings(100);
  const Clock::time_point now = Clock::now();
  if (now < next_drawing_ || progress.done == 0) return true;
  next_drawing_ = now + kBetweenDrawings;
  if (!on_terminal()) return true;

  const double fraction = static_cast<double>(progress.done) / progress.total;
  const auto left =
      static_cast<long>(std::chrono::duration<double>(now - start_).count() * (1 / fraction - 1));
  const std::string filled(static_cast<std::size_t>(fraction * kWidth), '#');
  std::fputs(fmt::format("{}{} [{:.<{}}] {:3.0f}%  {}:{:02} left", erase_line(), activity_, filled, kWidth,
                         100 * fraction, left / 60, left % 60)
                 .c_str(),
             stderr);
  return true;
}

}  // namespace tussock::trainer

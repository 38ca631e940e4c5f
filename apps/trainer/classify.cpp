// Classifies online: a pipe as its lines arrive, or recordings replayed in order of time.
#include <fcntl.h>
#include <unistd.h>

#include <algorithm>
#include <cerrno>
#include <system_error>
#include <utility>

#include "commands.h"
#include "fail.h"
#include "terminal.h"
#include "tussock/log_feed.h"
#include "tussock/replay.h"

namespace tussock::trainer {
namespace {

/// Classifies one recording. Decisions go to standard output, and trouble with the input to standard error.
class Session {
 public:
  /// `first` holds the recording's first samples, or all of them.
  Session(const Model& model, OnlineOptions options, const Recording& first)
      : name_(first.name), classifier_(model, with_streams(std::move(options), first)) {}

  void push(std::span<const Stream> streams) {
    replay(classifier_, streams, [this](const Decision& decision) { print(decision); });
    // A live run may never end, so each kind of trouble is told when it first occurs and whenever it doubles.
    note_repairs(2);
  }

  /// Returns how many windows were classified.
  std::size_t finish() {
    for (const Decision& decision : classifier_.finish()) print(decision);
    note_repairs(1);
    return classified_;
  }

 private:
  static OnlineOptions with_streams(OnlineOptions options, const Recording& recording) {
    options.streams = stream_layouts(recording);
    return options;
  }

  void note(const std::string& text) const { print_note(name_.empty() ? text : name_ + ": " + text); }

  void print(const Decision& decision) {
    const bool is_news = decision.status != std::exchange(status_, decision.status);
    if (!decision.probabilities.empty()) {
      ++classified_;
      print_result(json_line(decision, classifier_.classes(), name_));
    } else if (is_news) {
      note(fmt::format("no decision from {:.3f} s on: channel \"{}\" {}",
                       static_cast<double>(decision.stamp) / 1e9, decision.channel,
                       decision.status == Decision::Status::stale ? "is stale" : "has changed its rate"));
    }
  }

  void note_repairs(std::size_t growth) {
    const Repairs repairs = classifier_.repairs();
    for (const RepairKind& kind : kRepairKinds) {
      if (repairs.*kind.count <= growth * noted_.*kind.count) continue;
      noted_.*kind.count = repairs.*kind.count;
      note(fmt::format("{}: {}", kind.description, repairs.*kind.count));
    }
  }

  std::string name_;
  OnlineClassifier classifier_;
  Decision::Status status_ = Decision::Status::classified;
  Repairs noted_;
  std::size_t classified_ = 0;
};

/// Calls take(bytes) as soon as there are any. An empty path is standard input.
void read_as_it_arrives(const std::string& path, const std::string& name,
                        const std::function<void(std::string_view)>& take) {
  const int descriptor = path.empty() ? STDIN_FILENO : open(path.c_str(), O_RDONLY | O_CLOEXEC | O_NOCTTY);
  std::string buffer(1 << 16, '\0');
  while (true) {
    const ssize_t size = descriptor < 0 ? -1 : read(descriptor, buffer.data(), buffer.size());
    if (size == 0) return;
    if (size > 0) take({buffer.data(), static_cast<std::size_t>(size)});
    if (size < 0 && errno != EINTR)
      fail_data("{}: cannot read: {}", name, std::generic_category().message(errno));
  }
}

std::size_t classify_pipe(const Model& model, const FittedRecipe& recipe, const std::string& path,
                          const Request& request) {
  const std::string name = path.empty() ? "standard input" : path;
  LogFeed feed(name, recipe.layout, reading_options_for(recipe, request.data_options), print_note);
  std::optional<Session> session;
  const auto push = [&](const std::optional<Stream>& rows) {
    if (!rows) return;
    if (!session) {
      const Recording first{.name = "", .streams = {*rows}};
      check_rate_option({&first, 1}, recipe, request.data_options.rate, print_note);
      session.emplace(model, request.online, first);
    }
    session->push({&*rows, 1});
  };
  read_as_it_arrives(path, name, [&](std::string_view bytes) { push(feed.add(bytes)); });
  push(feed.finish());
  return session ? session->finish() : 0;
}

std::size_t classify_recordings(const Model& model, const FittedRecipe& recipe, const Request& request) {
  std::vector<Recording> recordings =
      read_recordings(request.data, reading_options_for(recipe, request.data_options), print_note);
  check_rate_option(recordings, recipe, request.data_options.rate, print_note);
  if (recordings.size() == 1) recordings.front().name.clear();
  std::size_t classified = 0;
  for (const Recording& recording : recordings) {
    Session session(model, request.online, recording);
    session.push(recording.streams);
    classified += session.finish();
  }
  return classified;
}

}  // namespace

void run_classify(const Request& request) {
  const Model model = Model::load(request.model);
  // Refuses a wrong model or option now, rather than after waiting for input.
  const OnlineClassifier trial(model, request.online);
  const FittedRecipe recipe = recipe_of(model);
  const DataOptions& options = request.data_options;
  if (!options.roles.drop.empty() || !options.roles.label.empty() || !options.labels.empty()) {
    fail_usage("--drop, --label and --labels do nothing: classify reads only the model's channels");
  }
  const std::string path = request.data == "-" ? "" : request.data;
  std::error_code reported_on_reading;
  const bool is_pipe = path.empty() || std::filesystem::is_other(path, reported_on_reading);
  if ((is_pipe ? classify_pipe(model, recipe, path, request) : classify_recordings(model, recipe, request)) ==
      0) {
    fail_data("the input never covered a window of {:.6g} s in all of the model's channels",
              recipe.layout.window);
  }
}

}  // namespace tussock::trainer

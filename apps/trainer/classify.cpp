// Classifies online: a pipe as its lines arrive, or recordings replayed in order of time.
#include <fcntl.h>
#include <unistd.h>

#include <cerrno>
#include <system_error>

#include "commands.h"
#include "fail.h"
#include "terminal.h"
#include "tussock/pipe_feed.h"
#include "tussock/replay.h"

namespace tussock::trainer {
namespace {

/// Classified windows go to standard output, and trouble with the input to standard error.
ReplaySession start_session(const Model& model, const OnlineOptions& options, const Recording& first) {
  const auto print = [&model, name = first.name](const Decision& decision) {
    if (!decision.probabilities.empty()) print_result(json_line(decision, model.schema().classes, name));
  };
  const auto note = [name = first.name](const std::string& text) {
    print_note(name.empty() ? text : name + ": " + text);
  };
  return {model, options, first, print, note};
}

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
  PipeFeed feed(name, recipe.layout, reading_options_for(recipe, request.data_options), print_note);
  std::optional<ReplaySession> session;
  const auto push = [&](const std::vector<Stream>& rows) {
    if (rows.empty()) return;
    if (!session) {
      const Recording first{.name = "", .streams = rows};
      check_rate_option({&first, 1}, recipe, request.data_options.rate, print_note);
      session = start_session(model, request.online, first);
    }
    session->push(rows);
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
    ReplaySession session = start_session(model, request.online, recording);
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

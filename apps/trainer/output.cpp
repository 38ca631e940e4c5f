#include "output.h"

#include <array>
#include <atomic>
#include <csignal>

#include "fail.h"
#include "terminal.h"

namespace tussock::trainer {
namespace {

namespace fs = std::filesystem;

constexpr std::array kStopSignals = {SIGINT, SIGTERM, SIGHUP};
std::atomic<int> pending_signal = 0;

/// A device or pipe, which is written directly and may block.
bool is_special(const fs::path& path) {
  std::error_code absent;
  return fs::is_other(path, absent);
}

/// Ctrl-C ends the program at once, except while a temporary file for `path` may exist. Then it is put off
/// until this object, which must outlive the FileWriter, is destroyed.
class DeferredStop {
 public:
  explicit DeferredStop(const fs::path& path) {
    struct sigaction deferring = {};
    deferring.sa_handler = [](int signal) { pending_signal = signal; };
    for (std::size_t index = 0; index < kStopSignals.size(); ++index) {
      sigaction(kStopSignals[index], nullptr, &earlier_[index]);
      if (earlier_[index].sa_handler != SIG_IGN && !is_special(path))
        sigaction(kStopSignals[index], &deferring, nullptr);
    }
  }
  DeferredStop(const DeferredStop&) = delete;
  DeferredStop& operator=(const DeferredStop&) = delete;
  ~DeferredStop() {
    for (std::size_t index = 0; index < kStopSignals.size(); ++index) {
      sigaction(kStopSignals[index], &earlier_[index], nullptr);
    }
    if (pending_signal != 0) std::raise(pending_signal);
  }

 private:
  std::array<struct sigaction, kStopSignals.size()> earlier_ = {};
};

std::vector<fs::path> input_files(const Request& request) {
  std::vector<fs::path> files = {request.model, request.config, request.checkpoint,
                                 request.data_options.labels};
  std::vector<std::string> data = request.eval_sets;
  data.push_back(request.data);
  for (const std::string& path : data) {
    const std::vector<fs::path> found =
        fs::is_directory(path) && !holds_shards(path) ? recording_files(path) : shard_files(path);
    files.insert(files.end(), found.begin(), found.end());
  }
  return files;
}

void check_output_file(const Request& request, const std::string& output) {
  // Opening a pipe just to try it would tell its reader that the output has ended.
  if (output.empty() || is_special(output)) return;
  for (const fs::path& input : input_files(request)) {
    std::error_code absent;
    if (fs::equivalent(input, output, absent)) {
      fail_usage("the output {} is also an input, and would be lost; choose another name", output);
    }
  }
  if (std::error_code absent; request.command != run_predict && request.command != run_features &&
                              request.data_options.recipe.empty() && holds_shards(request.data) &&
                              fs::equivalent(fs::absolute(output).parent_path(), request.data, absent))
    fail_usage("the output {} would later be read as part of {}; choose another folder", output,
               request.data);
  const DeferredStop deferred(output);
  const FileWriter trial(output);
}

/// Whether or not they exist yet.
bool name_one_file(const std::string& one, const std::string& other) {
  return !one.empty() && !other.empty() &&
         fs::weakly_canonical(fs::absolute(one)) == fs::weakly_canonical(fs::absolute(other));
}

}  // namespace

void check_output(const Request& request) {
  std::vector<std::string> taken = {request.start_from, request.checkpoint, request.output};
  check_output_file(request, request.output);
  for (const auto& [flag, output] : {std::pair{"--oob-predictions", request.oob_predictions},
                                     {"--save-config", request.saved_config},
                                     {"--report", request.report}}) {
    check_output_file(request, output);
    for (const std::string& other : taken) {
      if (name_one_file(output, other))
        fail_usage("{} would replace {}; choose another name", flag,
                   other == request.output ? "the model" : other);
    }
    taken.push_back(output);
  }
}

void write_whole(const fs::path& path, const std::function<void()>& write) {
  const DeferredStop deferred(path);
  write();
}

void save_model(const Model& model, const fs::path& path) {
  write_whole(path, [&] { model.save(path); });
}

void write_text(const fs::path& path, std::string_view text) {
  write_whole(path, [&] {
    FileWriter file(path);
    file.write(text);
    file.commit();
  });
}

void write_csv(const fs::path& path, const std::function<void(CsvWriter&)>& write) {
  if (path.empty()) {
    CsvWriter csv(print_result);
    return write(csv);
  }
  const DeferredStop deferred(path);
  FileWriter file(path);
  CsvWriter csv([&](std::string_view bytes) {
    if (pending_signal != 0) throw Error(Error::Kind::cancelled, "interrupted");
    file.write(bytes);
  });
  write(csv);
  file.commit();
}

}  // namespace tussock::trainer

#include <algorithm>
#include <csignal>
#include <exception>
#include <new>

#include "commands.h"
#include "launch.h"
#include "terminal.h"

namespace {

constexpr int kBadData = 1;
constexpr int kBadUsage = 2;

int fail(const char* message, int status) {
  tussock::trainer::print_message("error", message);
  return status;
}

void run(int count, char** arguments, tussock::Collective* collective) {
  std::optional<tussock::trainer::Request> request = tussock::trainer::parse_arguments(count, arguments);
  if (!request) return;
  if (collective != nullptr) check_divisible(*request, *collective);
  request->choices.collective = collective;
  request->command(*request);
}

}  // namespace

int main(int count, char** arguments) {
  // A closed pipe or a file size limit then fails the write, and unwinding removes any partial file.
  std::signal(SIGPIPE, SIG_IGN);
  std::signal(SIGXFSZ, SIG_IGN);
  std::unique_ptr<tussock::Collective> collective;
  try {
    const auto only_asks = [](std::string_view word) {
      return word == "--help" || word == "-h" || word == "--version";
    };
    if (std::none_of(arguments, arguments + count, only_asks))
      collective = tussock::trainer::join_processes();
    if (!collective) {
      run(count, arguments, nullptr);
    } else {
      if (collective->in_job().rank > 0) tussock::trainer::silence();
      collective->together([&] { run(count, arguments, collective.get()); });
    }
    return 0;
  } catch (const tussock::trainer::ReaderLeft&) {
    return 0;
  } catch (const tussock::Error& error) {
    return fail(error.what(), error.kind() == tussock::Error::Kind::usage ? kBadUsage : kBadData);
  } catch (const std::bad_alloc&) {
    return fail("there is not enough memory for this data", kBadData);
  } catch (const std::exception& error) {
    return fail(error.what(), kBadData);
  }
}

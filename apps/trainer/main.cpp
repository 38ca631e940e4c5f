#include <csignal>
#include <exception>
#include <new>

#include "commands.h"
#include "terminal.h"

namespace {

constexpr int kBadData = 1;
constexpr int kBadUsage = 2;

int fail(const char* message, int status) {
  tussock::trainer::print_message("error", message);
  return status;
}

}  // namespace

int main(int count, char** arguments) {
  // A closed pipe or a file size limit then fails the write, and unwinding removes any partial file.
  std::signal(SIGPIPE, SIG_IGN);
  std::signal(SIGXFSZ, SIG_IGN);
  try {
    const auto request = tussock::trainer::parse_arguments(count, arguments);
    if (request) request->command(*request);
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

// Before each sum the processes call the roll, with a sum of one word. One that has failed answers the next
// roll call, whichever sum the others are about to make, and all of them then leave by the same exception.
#include "tussock/collective.h"

#include <algorithm>
#include <cstring>
#include <string_view>
#include <vector>

#include "core/portable.h"

namespace tussock {
namespace {

/// Every process knows of it already.
struct SharedError : Error {
  using Error::Error;
};

}  // namespace

void Collective::call_roll(const Error* failure) {
  std::int64_t failures = failure != nullptr ? 1 : 0;
  add({&failures, 1});
  if (failures == 0) return;

  // A message's length is counted from 1, so that 0 can stand for no failure.
  const std::string_view message = failure != nullptr ? failure->what() : "";
  std::vector<std::int64_t> lengths(in_job_.size);
  if (failure != nullptr) lengths[in_job_.rank] = std::ssize(message) + 1;
  add(lengths);
  const auto first = std::ranges::find_if(lengths, [](std::int64_t length) { return length > 0; });
  std::vector<std::int64_t> words(1 + ceil_divide<std::size_t>(*first, sizeof(std::int64_t)));
  if (failure != nullptr && first - lengths.begin() == in_job_.rank) {
    words[0] = static_cast<std::int64_t>(failure->kind());
    std::memcpy(&words[1], message.data(), message.size());
  }
  add(words);
  throw SharedError(static_cast<Error::Kind>(words[0]), reinterpret_cast<const char*>(&words[1]));
}

void Collective::sum(std::span<std::int64_t> words) {
  call_roll(nullptr);
  if (!words.empty()) add(words);
}

void Collective::together(const std::function<void()>& work) {
  try {
    work();
  } catch (const SharedError&) {
    throw;
  } catch (const Error& error) {
    call_roll(&error);
  } catch (const std::bad_alloc&) {
    const Error error(Error::Kind::data, "a process has too little memory for its rows; use more machines");
    call_roll(&error);
  } catch (const std::exception& other) {
    const Error error(Error::Kind::data, other.what());
    call_roll(&error);
  }
  call_roll(nullptr);
}

}  // namespace tussock

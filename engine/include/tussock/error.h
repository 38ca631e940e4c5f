#pragma once

#include <functional>
#include <stdexcept>
#include <string>

namespace tussock {

/// The one exception type of the library. Its message says what went wrong, where, and what to do.
class Error : public std::runtime_error {
 public:
  enum class Kind {
    data,       ///< A file or matrix is wrong, or cannot be read or written.
    usage,      ///< A parameter or option is wrong.
    device,     ///< The requested device is absent, failed, or has too little memory.
    cancelled,  ///< A progress callback asked to stop.
  };

  Error(Kind kind, const std::string& message) : std::runtime_error(message), kind_(kind) {}
  Kind kind() const { return kind_; }

 private:
  Kind kind_;
};

/// Receives sentences that the user should see. The library never prints. May be empty.
using NoteSink = std::function<void(const std::string&)>;

}  // namespace tussock

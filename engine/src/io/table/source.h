#pragma once

#include <filesystem>
#include <string>
#include <string_view>

namespace tussock::table {

inline std::string_view without_byte_order_mark(std::string_view text) {
  return text.substr(text.starts_with("\xef\xbb\xbf") ? 3 : 0);
}

/// The bytes of a table. A large file is mapped, so that it need never be in memory all at once.
class Source {
 public:
  /// One of many files is mapped whatever its size, since together they are large.
  explicit Source(const std::filesystem::path& path, bool one_of_many = false);
  Source(std::string name, std::string text);
  Source(const Source&) = delete;
  Source& operator=(const Source&) = delete;
  ~Source();

  const std::string& name() const { return name_; }
  std::string_view text() const { return mapped_.empty() ? owned_ : mapped_; }

  /// Gives back the memory behind a part of text() that has been read. It stays readable.
  void release(std::string_view part) const;

 private:
  std::string name_;
  std::string owned_;
  std::string_view mapped_;
};

}  // namespace tussock::table

#pragma once

#include <filesystem>
#include <string>
#include <string_view>

namespace tussock {

/// Writes beside `path` and renames on commit(), so that `path` always holds a whole file: the earlier
/// one or the new one. A device or pipe is written directly. Every failure is a data Error naming it.
class FileWriter {
 public:
  explicit FileWriter(const std::filesystem::path& path);
  FileWriter(const FileWriter&) = delete;
  FileWriter& operator=(const FileWriter&) = delete;
  /// Discards what was written unless commit() succeeded.
  ~FileWriter();

  void write(std::string_view bytes);
  void commit();

 private:
  [[noreturn]] void fail() const;

  std::filesystem::path path_;
  std::filesystem::path destination_;
  std::filesystem::path temporary_;
  int descriptor_ = -1;
};

/// The whole content of a file or pipe. Throws a data Error naming it.
std::string read_file(const std::filesystem::path& path);

}  // namespace tussock

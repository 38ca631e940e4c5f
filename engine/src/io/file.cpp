#include "tussock/file.h"

#include <fcntl.h>
#include <sys/stat.h>
#include <unistd.h>

#include <cerrno>
#include <cstdio>
#include <memory>
#include <random>
#include <system_error>

#include "fail.h"

namespace tussock {
namespace {

std::string last_error() { return std::generic_category().message(errno); }

}  // namespace

FileWriter::FileWriter(const std::filesystem::path& path) : path_(path), destination_(path) {
  struct stat earlier = {};
  const bool exists = stat(path.c_str(), &earlier) == 0;
  if (exists && !S_ISREG(earlier.st_mode)) {
    descriptor_ = open(path.c_str(), O_WRONLY | O_CLOEXEC);
  } else {
    // Renaming onto a symbolic link would replace the link rather than the file it names.
    if (exists) destination_ = std::filesystem::canonical(path);
    temporary_ = destination_.parent_path() / fmt::format(".tussock-{:08x}.partial", std::random_device()());
    const mode_t mode = exists ? earlier.st_mode & 0777 : 0666;
    descriptor_ = open(temporary_.c_str(), O_WRONLY | O_CREAT | O_EXCL | O_CLOEXEC, mode);
  }
  if (descriptor_ < 0) fail();
}

FileWriter::~FileWriter() {
  if (descriptor_ >= 0) close(descriptor_);
  if (!temporary_.empty()) unlink(temporary_.c_str());
}

void FileWriter::write(std::string_view bytes) {
  while (!bytes.empty()) {
    const ssize_t written = ::write(descriptor_, bytes.data(), bytes.size());
    if (written < 0 && errno != EINTR) fail();
    if (written > 0) bytes.remove_prefix(written);
  }
}

void FileWriter::commit() {
  if (temporary_.empty()) return;
  if (fsync(descriptor_) != 0 || rename(temporary_.c_str(), destination_.c_str()) != 0) fail();
  temporary_.clear();
}

void FileWriter::fail() const { fail_data("{}: cannot write: {}", path_.string(), last_error()); }

std::string read_file(const std::filesystem::path& path) {
  const std::unique_ptr<FILE, int (*)(FILE*)> file(std::fopen(path.c_str(), "rbe"), std::fclose);
  if (!file) fail_data("{}: cannot read: {}", path.string(), last_error());
  std::error_code size_unknown;
  const std::uintmax_t size = std::filesystem::file_size(path, size_unknown);
  std::string content(size_unknown ? 1 << 16 : size + 1, '\0');
  std::size_t filled = 0;
  while ((filled += std::fread(&content[filled], 1, content.size() - filled, file.get())) == content.size()) {
    content.resize(2 * filled);
  }
  if (std::ferror(file.get()) != 0) fail_data("{}: cannot read: {}", path.string(), last_error());
  content.resize(filled);
  return content;
}

}  // namespace tussock

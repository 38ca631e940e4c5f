#include "io/table/source.h"

#include <fcntl.h>
#include <sys/mman.h>
#include <unistd.h>

#include <utility>

#include "tussock/file.h"

namespace tussock::table {
namespace {

/// Mapping takes a lock on the whole process, which would slow the threads that read many small files.
constexpr std::uintmax_t kSmallestMapped = 4 << 20;

/// Empty for anything but a regular file of that size that can be opened.
std::string_view map_file(const std::filesystem::path& path, std::uintmax_t least_size) {
  std::error_code size_unknown;
  const std::uintmax_t size = std::filesystem::file_size(path, size_unknown);
  if (size_unknown || size < least_size) return {};
  const int descriptor = open(path.c_str(), O_RDONLY | O_CLOEXEC);
  if (descriptor < 0) return {};
  const void* address = mmap(nullptr, size, PROT_READ, MAP_PRIVATE, descriptor, 0);
  close(descriptor);
  return address == MAP_FAILED ? "" : std::string_view(static_cast<const char*>(address), size);
}

}  // namespace

Source::Source(const std::filesystem::path& path, bool one_of_many)
    : name_(path.string()), mapped_(map_file(path, one_of_many ? 1 : kSmallestMapped)) {
  if (mapped_.empty()) owned_ = read_file(path);
}

Source::Source(std::string name, std::string text) : name_(std::move(name)), owned_(std::move(text)) {}

Source::~Source() {
  if (!mapped_.empty()) munmap(const_cast<char*>(mapped_.data()), mapped_.size());
}

void Source::release(std::string_view part) const {
  if (mapped_.empty()) return;
  const std::size_t into_page = (part.data() - mapped_.data()) % sysconf(_SC_PAGESIZE);
  madvise(const_cast<char*>(part.data() - into_page), part.size() + into_page, MADV_DONTNEED);
}

}  // namespace tussock::table

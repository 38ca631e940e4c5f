// Reads the input as a table, as LibSVM text and as a sensor log.
#include <sys/mman.h>
#include <unistd.h>

#include <algorithm>
#include <cmath>
#include <utility>

#include "fuzz/harness.h"
#include "tussock/recording.h"
#include "tussock/table_data.h"

namespace tussock::fuzzing {
namespace {

std::filesystem::path file_in_memory(std::string_view bytes) {
  static const int descriptor = memfd_create("input", 0);
  require(ftruncate(descriptor, 0) == 0 &&
              std::cmp_equal(pwrite(descriptor, bytes.data(), bytes.size(), 0), bytes.size()),
          "the input can be written");
  return "/proc/self/fd/" + std::to_string(descriptor);
}

bool same_values(const Matrix& one, const Matrix& other) {
  return std::ranges::equal(one.values, other.values,
                            [](float a, float b) { return a == b || (std::isnan(a) && std::isnan(b)); });
}

void try_table(const std::filesystem::path& path) {
  const TableFile file(path, {.threads = 1});
  const ColumnRoles roles{.label = "last"};
  const TableData data = read_training_data(file, roles, Objective::automatic, [](const std::string&) {});
  require(data.features.rows > 0 && data.labels.size() == data.features.rows, "every row has a label");
  require(same_values(read_prediction_data(file, data.schema, roles).features, data.features),
          "prediction reads the features that training did");
  read_scoring_data(file, data.schema, roles);
}

void try_libsvm(const std::filesystem::path& path) {
  const TableData data = read_libsvm(path);
  require(data.matrix().rows == data.labels.size(), "every row has a label");
  read_libsvm(path, data.schema, true);
}

void try_log(const std::filesystem::path& path) {
  for (const Recording& recording : read_recordings(path, {.rate = 100, .table = {.threads = 1}})) {
    for (const Stream& stream : recording.streams) {
      for (const Channel& channel : stream.channels)
        require(channel.values.size() == stream.stamps.size(), "every sample has a stamp");
    }
  }
}

}  // namespace

void try_input(std::string_view bytes) {
  const std::filesystem::path path = file_in_memory(bytes);
  accepted([&] { is_libsvm(path) ? try_libsvm(path) : try_table(path); });
  accepted([&] { try_log(path); });
}

}  // namespace tussock::fuzzing

#include "tussock/ros_topics.h"

#include <fmt/format.h>

#include <algorithm>
#include <array>

#include "names.h"

namespace tussock {
namespace {

constexpr std::array<std::string_view, 6> kAccelerationStems = {
    "a", "acc", "accel", "acceleration", "accelerometer", "linearacceleration"};
constexpr std::array<std::string_view, 6> kRotationStems = {"g",    "w",         "gyr",
                                                            "gyro", "gyroscope", "angularvelocity"};

}  // namespace

std::string ros_field_of(std::string_view channel) {
  std::string name = folded_name(channel);
  if (name.starts_with(kRosFieldPrefix)) return name.substr(kRosFieldPrefix.size());
  // A name with anything more, such as "az (g)", may well be in another unit than ROS's.
  const std::string letters = fmt::format("{}", fmt::join(words_of(name), ""));
  if (letters.empty() || letters.back() < 'x' || letters.back() > 'z') return name;
  const std::string_view stem(letters.data(), letters.size() - 1);
  if (std::ranges::count(kAccelerationStems, stem) > 0)
    return fmt::format("linear_acceleration.{}", letters.back());
  if (std::ranges::count(kRotationStems, stem) > 0) return fmt::format("angular_velocity.{}", letters.back());
  return name;
}

void clear_rows(Stream& stream) {
  stream.stamps.clear();
  for (Channel& channel : stream.channels) channel.values.clear();
}

}  // namespace tussock

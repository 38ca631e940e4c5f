// What the ROS node and the reader of `rostopic echo -p` have in common.
#pragma once

#include <string>
#include <string_view>

#include "tussock/recording.h"

namespace tussock {

/// Topics that are started together still take their own time to connect.
inline constexpr double kSecondsForTopicsToAppear = 10;
/// What `rostopic echo -p` and `tussock.bag` put before the path of a field.
inline constexpr std::string_view kRosFieldPrefix = "field.";

/// The path in a message that a channel's name stands for: "linear_acceleration.z" for
/// "field.linear_acceleration.z", and for its usual short names, such as "az" and "Accel_Z". Any other name
/// is only folded.
std::string ros_field_of(std::string_view channel);

/// Leaves a topic's stream with its channels, ready for the next messages.
void clear_rows(Stream& stream);

}  // namespace tussock

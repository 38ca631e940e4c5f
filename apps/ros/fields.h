// The measurements in ROS messages, by their paths, such as "linear_acceleration.z".
#pragma once

#include <functional>
#include <map>
#include <string>

#include "messages.h"

namespace tussock::ros_node {

template <class Message>
using Field = std::function<double(const Message&)>;

template <class Message>
using Fields = std::map<std::string, Field<Message>>;

Fields<Imu> imu_fields();
Fields<Odometry> odometry_fields();

}  // namespace tussock::ros_node

// The ROS messages that the node uses, in a form that compiles as C++20.
#pragma once

#include <nav_msgs/Odometry.h>
#include <sensor_msgs/Imu.h>
#include <std_msgs/String.h>

#include <memory>

namespace tussock::ros_node {

/// Debian 12's generated headers ask their allocator for `rebind`, which C++20 took out of std::allocator.
struct MessageAllocator : std::allocator<void> {
  template <class Value>
  struct rebind {  // NOLINT(readability-identifier-naming)
    using other = std::allocator<Value>;
  };
};

using Imu = sensor_msgs::Imu_<MessageAllocator>;
using Odometry = nav_msgs::Odometry_<MessageAllocator>;
using Text = std_msgs::String_<MessageAllocator>;

}  // namespace tussock::ros_node

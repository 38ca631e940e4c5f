#include <ros/ros.h>

#include <cstdio>
#include <exception>

#include "fail.h"
#include "node.h"

namespace {

constexpr int kBadData = 1;
constexpr int kBadUsage = 2;
constexpr const char* kUsage =
    "tussock_ros _model:=MODEL [imu:=TOPIC] [odom:=TOPIC] [_min_confidence:=P] ...";

int fail(const char* message, int status) {
  std::fprintf(stderr, "error: %s\n", message);
  return status;
}

}  // namespace

int main(int count, char** arguments) {
  try {
    // ROS takes its own arguments out. Others are refused first, since ros::init() may wait for a master.
    ros::V_string others;
    ros::removeROSArgs(count, arguments, others);
    if (others.size() > 1) tussock::fail_usage("unknown argument {}; usage: {}", others[1], kUsage);
    ros::init(count, arguments, "tussock");
    // Without this, the node would shut down with the first handle to go out of scope.
    const ros::NodeHandle running;
    tussock::ros_node::Node node(tussock::ros_node::read_settings());
    ros::spin();
    return 0;
  } catch (const tussock::Error& error) {
    return fail(error.what(), error.kind() == tussock::Error::Kind::usage ? kBadUsage : kBadData);
  } catch (const std::exception& error) {
    return fail(error.what(), kBadData);
  }
}

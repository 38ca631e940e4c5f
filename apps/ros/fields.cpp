#include "fields.h"

namespace tussock::ros_node {
namespace {

template <class Message, class Part>
void add_axes(Fields<Message>& fields, const std::string& path, const Part& part) {
  fields[path + ".x"] = [part](const Message& message) { return part(message).x; };
  fields[path + ".y"] = [part](const Message& message) { return part(message).y; };
  fields[path + ".z"] = [part](const Message& message) { return part(message).z; };
  if constexpr (requires(Message message) { part(message).w; })
    fields[path + ".w"] = [part](const Message& message) { return part(message).w; };
}

}  // namespace

Fields<Imu> imu_fields() {
  Fields<Imu> fields;
  add_axes(fields, "angular_velocity", [](const Imu& imu) { return imu.angular_velocity; });
  add_axes(fields, "linear_acceleration", [](const Imu& imu) { return imu.linear_acceleration; });
  add_axes(fields, "orientation", [](const Imu& imu) { return imu.orientation; });
  return fields;
}

Fields<Odometry> odometry_fields() {
  Fields<Odometry> fields;
  add_axes(fields, "twist.twist.linear", [](const Odometry& odom) { return odom.twist.twist.linear; });
  add_axes(fields, "twist.twist.angular", [](const Odometry& odom) { return odom.twist.twist.angular; });
  add_axes(fields, "pose.pose.position", [](const Odometry& odom) { return odom.pose.pose.position; });
  add_axes(fields, "pose.pose.orientation", [](const Odometry& odom) { return odom.pose.pose.orientation; });
  return fields;
}

}  // namespace tussock::ros_node

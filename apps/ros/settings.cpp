#include "settings.h"

#include <ros/ros.h>

#include <algorithm>
#include <vector>

#include "fail.h"
#include "tussock/spelling.h"

namespace tussock::ros_node {

Settings read_settings() {
  const ros::NodeHandle parameters("~");
  std::vector<std::string> known;
  const auto read = [&](const std::string& name, auto& value, const char* kind) {
    known.push_back(name);
    if (parameters.hasParam(name) && !parameters.getParam(name, value))
      fail_usage("~{} must be {}", name, kind);
  };
  Settings settings;
  std::map<std::string, std::string> fields;
  read("model", settings.model, "a path");
  read("min_confidence", settings.online.min_confidence, "a number");
  read("stopped_speed", settings.online.stopped_speed, "a number");
  read("switch_probability", settings.online.switch_probability, "a number");
  read("max_lag", settings.online.max_lag, "a number");
  read("arrival_time", settings.arrival_time, "true or false");
  read("fields", fields, "a field for each channel, such as _fields/speed:=twist.twist.linear.x");
  for (const auto& [channel, field] : fields) settings.fields[folded_name(channel)] = field;

  XmlRpc::XmlRpcValue given;
  if (ros::param::get(ros::this_node::getName(), given) &&
      given.getType() == XmlRpc::XmlRpcValue::TypeStruct) {
    for (const auto& [name, value] : given) {
      if (std::ranges::find(known, name) != known.end()) continue;
      fail_usage("~{0} is no parameter (the master keeps it until `rosparam delete {1}/{0}`){2}", name,
                 ros::this_node::getName(), did_you_mean(name, known));
    }
  }
  if (settings.model.empty()) fail_usage("name the model: tussock_ros _model:=terrain.model");
  return settings;
}

}  // namespace tussock::ros_node

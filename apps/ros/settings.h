// The node's private parameters. docs/ros.md lists them.
#pragma once

#include <map>
#include <string>

#include "tussock/online.h"

namespace tussock::ros_node {

struct Settings {
  std::string model = {};
  OnlineOptions online = {};
  bool arrival_time = false;
  /// The field of each channel that is not named after one, by the channel's folded name.
  std::map<std::string, std::string> fields = {};
};

/// Throws a usage Error for a parameter that is unknown or of the wrong type, or if there is no model.
Settings read_settings();

}  // namespace tussock::ros_node

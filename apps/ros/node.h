// Classifies the topics `imu` and `odom`, and publishes `terrain` and `terrain/decision`.
#pragma once

#include <ros/ros.h>

#include <optional>
#include <vector>

#include "fields.h"
#include "settings.h"
#include "tussock/recipe.h"
#include "tussock/replay.h"

namespace tussock::ros_node {

/// Its callbacks are for one thread, as ros::spin() runs them. They throw Error if a topic is too slow for
/// the model.
class Node {
 public:
  /// Throws Error unless the model is of signals, and each of its channels is a field of the messages.
  explicit Node(Settings settings);
  Node(const Node&) = delete;
  Node& operator=(const Node&) = delete;

 private:
  /// Subscribes if the model needs any of these fields, and removes their channels from `unclaimed`.
  template <class Message>
  void subscribe(const std::string& topic, const Fields<Message>& fields,
                 std::vector<ChannelLayout>& unclaimed);
  std::string field_of(const ChannelLayout& channel) const;
  std::int64_t stamp_of(const ros::Time& header, const ros::Time& arrival) const;
  void classify_new_rows();
  void start_if_rates_are_known();
  /// One that has too few rows to tell its rate, if any.
  const Stream* awaited_stream() const;
  void remind() const;
  void forget_rows();
  void publish(const Decision& decision) const;

  Settings settings_;
  Model model_;
  double window_ = 0;  ///< Seconds.
  Recording unread_;   ///< A stream for each subscription. Rows gather here only until the session starts.
  std::optional<ReplaySession> session_;

  ros::NodeHandle handle_;
  ros::Publisher labels_;
  ros::Publisher decisions_;
  std::vector<ros::Subscriber> subscriptions_;
  ros::WallTimer reminder_;
};

}  // namespace tussock::ros_node

#include "node.h"

#include <algorithm>
#include <utility>

#include "fail.h"
#include "tussock/log_feed.h"
#include "tussock/ros_topics.h"

namespace tussock::ros_node {
namespace {

/// Seconds of samples even at 1 kHz, so that a busy moment leaves no gap in a window.
constexpr std::uint32_t kQueuedSamples = 10'000;
constexpr std::uint32_t kQueuedDecisions = 1000;
constexpr std::size_t kMostWaitingRows = 1'000'000;

double seconds_in(const Stream& stream) {
  return stream.stamps.empty() ? 0 : static_cast<double>(stream.stamps.back() - stream.stamps.front()) / 1e9;
}

void publish_text(const ros::Publisher& publisher, std::string_view text) {
  Text message;
  message.data = text;
  publisher.publish(message);
}

}  // namespace

Node::Node(Settings settings) : settings_(std::move(settings)), model_(Model::load(settings_.model)) {
  // Refuses a wrong model or option now, rather than after waiting for messages.
  const OnlineClassifier trial(model_, settings_.online);
  WindowLayout layout = recipe_of(model_).layout;
  window_ = layout.window;
  for (const auto& [name, field] : settings_.fields) {
    const auto folded = [](const ChannelLayout& channel) { return folded_name(channel.name); };
    if (std::ranges::count(layout.channels, name, folded) == 0)
      fail_usage("~fields/{} does nothing: {} has no such channel", name, settings_.model);
  }

  labels_ = handle_.advertise<Text>("terrain", kQueuedDecisions);
  decisions_ = handle_.advertise<Text>(labels_.getTopic() + "/decision", kQueuedDecisions);
  subscribe("imu", imu_fields(), layout.channels);
  subscribe("odom", odometry_fields(), layout.channels);
  if (!layout.channels.empty()) {
    fail_usage(
        "{}: \"{}\" is no field of sensor_msgs/Imu or nav_msgs/Odometry; name the field of channel \"{}\", "
        "as in _fields/speed:=twist.twist.linear.x",
        settings_.model, field_of(layout.channels.front()), layout.channels.front().name);
  }
  reminder_ = handle_.createWallTimer(ros::WallDuration(kSecondsForTopicsToAppear),
                                      [this](const ros::WallTimerEvent&) { remind(); });
}

template <class Message>
void Node::subscribe(const std::string& topic, const Fields<Message>& fields,
                     std::vector<ChannelLayout>& unclaimed) {
  Stream stream{.name = handle_.resolveName(topic)};
  std::vector<Field<Message>> used;
  const auto is_here = [&](const ChannelLayout& channel) { return fields.contains(field_of(channel)); };
  for (const ChannelLayout& channel : unclaimed) {
    if (!is_here(channel)) continue;
    ROS_INFO("reading \"%s\" from %s of %s", channel.name.c_str(), field_of(channel).c_str(),
             stream.name.c_str());
    stream.channels.push_back({channel.name});
    used.push_back(fields.at(field_of(channel)));
  }
  std::erase_if(unclaimed, is_here);
  if (used.empty()) return;

  using Event = const ros::MessageEvent<const Message>&;
  ros::SubscribeOptions options;
  options.initByFullCallbackType<Event>(
      topic, kQueuedSamples, [this, used, index = unread_.streams.size()](Event event) {
        const Message& message = *event.getMessage();
        Stream& rows = unread_.streams[index];
        rows.stamps.push_back(stamp_of(message.header.stamp, event.getReceiptTime()));
        for (std::size_t at = 0; at < used.size(); ++at)
          rows.channels[at].values.push_back(used[at](message));
        classify_new_rows();
      });
  options.transport_hints.tcpNoDelay();
  subscriptions_.push_back(handle_.subscribe(options));
  unread_.streams.push_back(std::move(stream));
}

std::string Node::field_of(const ChannelLayout& channel) const {
  const std::string name = folded_name(channel.name);
  const auto chosen = settings_.fields.find(name);
  return ros_field_of(chosen == settings_.fields.end() ? name : chosen->second);
}

std::int64_t Node::stamp_of(const ros::Time& header, const ros::Time& arrival) const {
  if (!settings_.arrival_time && header.isZero())
    ROS_WARN_ONCE("going by the time of arrival for messages whose stamp is zero");
  return static_cast<std::int64_t>((settings_.arrival_time || header.isZero() ? arrival : header).toNSec());
}

void Node::classify_new_rows() {
  if (!session_) start_if_rates_are_known();
  if (!session_) return;
  session_->push(unread_.streams);
  forget_rows();
}

void Node::start_if_rates_are_known() {
  // One topic may start long before the other, or have a clock that goes back or stands still.
  const double longest_wait = window_ + std::max(kSecondsForTopicsToAppear, settings_.online.max_lag);
  const auto is_of_no_use = [&](const Stream& rows) {
    return seconds_in(rows) < -kLongestStepBack / 1e9 || seconds_in(rows) > longest_wait ||
           rows.stamps.size() > kMostWaitingRows;
  };
  if (std::ranges::any_of(unread_.streams, is_of_no_use)) forget_rows();
  if (awaited_stream() != nullptr) return;
  reminder_.stop();
  session_.emplace(
      model_, settings_.online, unread_, [this](const Decision& decision) { publish(decision); },
      [](const std::string& note) { ROS_WARN("%s", note.c_str()); });
}

const Stream* Node::awaited_stream() const {
  const Stream& shortest = *std::ranges::min_element(unread_.streams, {}, seconds_in);
  return seconds_in(shortest) < kOpeningShareOfWindow * window_ ? &shortest : nullptr;
}

void Node::remind() const {
  if (const Stream* stream = awaited_stream())
    ROS_WARN("waiting for messages with advancing stamps on %s", stream->name.c_str());
}

void Node::forget_rows() { std::ranges::for_each(unread_.streams, clear_rows); }

void Node::publish(const Decision& decision) const {
  publish_text(labels_, decision.label);
  std::string line = json_line(decision, model_.schema().classes);
  line.pop_back();  // The line's end.
  publish_text(decisions_, line);
}

}  // namespace tussock::ros_node

// A quarter-car model: a body on a spring and damper, above a wheel on a springy tyre, rolls over a random
// ground profile. The profile is first-order filtered noise in distance, so a faster robot shakes harder and
// at higher frequencies; the motor adds a vibration of its own. Units are SI.
#include "tussock/simulate.h"

#include <fmt/core.h>

#include <array>
#include <cmath>
#include <numbers>

#include "core/random.h"

namespace tussock {
namespace {

struct Ground {
  const char* name;
  int recordings;
  double roughness;  ///< Standard deviation of the height.
  double grain;      ///< The distance over which the height stays alike.
  double firmness;   ///< The factor on the tyre's stiffness.
  double rolling_resistance;
};

constexpr std::array<Ground, 4> kGrounds = {{
    {"asphalt", 16, 0.0005, 0.20, 1.0, 0.02},
    {"grass", 12, 0.0030, 0.40, 0.5, 0.06},
    {"gravel", 8, 0.0020, 0.04, 0.9, 0.05},
    {"sand", 6, 0.0020, 0.50, 0.3, 0.11},
}};
constexpr std::array kSpeeds = {0.4, 0.8, 1.2};
constexpr int kSecondsPerRecording = 20;
constexpr int kSecondsPerUnseenGround = 6;

constexpr double kGravity = 9.81;
constexpr double kBodyMass = 12;
constexpr double kWheelMass = 2;
constexpr double kWheelRadius = 0.1;
constexpr double kWheelbase = 0.5;
constexpr double kSpring = 4000;
constexpr double kDamper = 150;
constexpr double kTyreSpring = 40'000;
constexpr double kGearRatio = 20;
constexpr double kMotorShakePerSpeed = 0.25;
constexpr double kIdleCurrent = 1;
constexpr double kCurrentPerResistance = 30;

constexpr int kStepsPerSecond = 1000;
constexpr int kStepsPerImuSample = 10;
constexpr int kStepsPerWheelSample = 100;
constexpr double kStep = 1.0 / kStepsPerSecond;

class Robot {
 public:
  Robot(std::uint64_t key, double speed) : key_(key), cruise_(speed * varied(0.15)) {}

  /// No two stretches of one ground are quite alike.
  void drive(Ground ground, int seconds) {
    ground.roughness *= varied(0.3);
    ground.firmness *= varied(0.2);
    ground.rolling_resistance *= varied(0.3);
    for (int remaining = seconds * kStepsPerSecond; remaining > 0; --remaining, ++steps_) {
      advance(ground);
      if (steps_ % kStepsPerImuSample == 0) {
        const double shake = kMotorShakePerSpeed * speed_ * std::sin(motor_angle_);
        log(imu_, {0.3 * body_acceleration_ + 0.5 * shake + noise(0.05),
                   kGravity + body_acceleration_ + shake + noise(0.05),
                   body_velocity_ / kWheelbase + noise(0.005)});
      }
      if (steps_ % kStepsPerWheelSample == 0) {
        log(wheels_,
            {speed_ + noise(0.01),
             kIdleCurrent + speed_ + kCurrentPerResistance * ground.rolling_resistance + noise(0.3)});
      }
    }
  }

  std::vector<Stream> streams() const { return {imu_, wheels_}; }

 private:
  double uniform() { return 2.0 * random_fraction(key_, draws_++) - 1; }
  double varied(double share) { return 1 + share * uniform(); }
  /// Three uniform draws sum to a bell shape of variance 1.
  double noise(double deviation) {
    double sum = 0;
    for (int draw = 0; draw < 3; ++draw) sum += uniform();
    return deviation * sum;
  }

  /// One step of semi-implicit Euler.
  void advance(const Ground& ground) {
    constexpr double kSurge = 0.15;
    constexpr double kSurgeSeconds = 9;
    speed_ = cruise_ * (1 + kSurge * std::sin(2 * std::numbers::pi * steps_ * kStep / kSurgeSeconds));
    const double grains = speed_ * kStep / ground.grain;
    ground_height_ += noise(ground.roughness * std::sqrt(2 * grains)) - ground_height_ * grains;
    motor_angle_ += kGearRatio * speed_ / kWheelRadius * kStep;

    const double suspension =
        kSpring * (wheel_height_ - body_height_) + kDamper * (wheel_velocity_ - body_velocity_);
    const double tyre = kTyreSpring * ground.firmness * (ground_height_ - wheel_height_);
    body_acceleration_ = suspension / kBodyMass;
    body_velocity_ += body_acceleration_ * kStep;
    wheel_velocity_ += (tyre - suspension) / kWheelMass * kStep;
    body_height_ += body_velocity_ * kStep;
    wheel_height_ += wheel_velocity_ * kStep;
  }

  /// Sensors report five decimals.
  void log(Stream& stream, std::initializer_list<double> values) const {
    stream.stamps.push_back(std::int64_t{steps_} * (1'000'000'000 / kStepsPerSecond));
    auto channel = stream.channels.begin();
    for (const double value : values) (channel++)->values.push_back(std::round(value * 1e5) / 1e5);
  }

  std::uint64_t key_;
  std::uint32_t draws_ = 0;
  double cruise_;
  int steps_ = 0;
  double speed_ = 0;
  double motor_angle_ = 0;
  double ground_height_ = 0;
  double wheel_height_ = 0;
  double wheel_velocity_ = 0;
  double body_height_ = 0;
  double body_velocity_ = 0;
  double body_acceleration_ = 0;
  Stream imu_ = {.name = "imu", .channels = {{"ax"}, {"az"}, {"wy"}}};
  Stream wheels_ = {.name = "wheels", .channels = {{"speed"}, {"current"}}};
};

}  // namespace

std::vector<Recording> simulate_recordings(std::uint64_t seed) {
  std::vector<Recording> recordings;
  for (const Ground& ground : kGrounds) {
    for (int number = 0; number < ground.recordings; ++number) {
      Robot robot(derive_key(seed, recordings.size() + 1), kSpeeds[number % kSpeeds.size()]);
      robot.drive(ground, kSecondsPerRecording);
      recordings.push_back({fmt::format("{}/{:02}", ground.name, number), ground.name, "", robot.streams()});
    }
  }
  return recordings;
}

SimulatedDrive simulate_unseen_drive(std::uint64_t seed) {
  Robot robot(derive_key(seed, 0), kSpeeds[1]);
  SimulatedDrive drive{.recording = {"unseen"}, .seconds_each = kSecondsPerUnseenGround};
  for (const Ground& ground : kGrounds) {
    robot.drive(ground, kSecondsPerUnseenGround);
    drive.grounds.emplace_back(ground.name);
  }
  drive.recording.streams = robot.streams();
  return drive;
}

}  // namespace tussock

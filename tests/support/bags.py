"""Simulated drives, as tables, as ROS bags and as the text of `rostopic echo -p`."""

import numpy as np
import pandas as pd
from rosbags import rosbag1, rosbag2
from rosbags.typesys import Stores, get_typestore

IMU, ODOMETRY = "sensor_msgs/msg/Imu", "nav_msgs/msg/Odometry"
IMU_FIELDS = [
    f"field.{part}.{axis}" for part in ("angular_velocity", "linear_acceleration") for axis in "xyz"
]
ODOMETRY_FIELDS = [f"field.twist.twist.{part}.{axis}" for part in ("linear", "angular") for axis in "xyz"]
SPEED = "field.twist.twist.linear.x"
START = 1_700_000_000_123_456_789
ROUGHNESS = {"asphalt": 0.3, "grass": 0.5, "gravel": 0.9}


def simulate_drive(grounds, seed=0, seconds_each=6):
    """An IMU at 100 Hz and odometry at 20 Hz, which outlasts it. Both tables start with `time_ns`."""
    random = np.random.default_rng(seed)
    roughness = np.repeat([ROUGHNESS[ground] for ground in grounds], 100 * seconds_each)
    imu = pd.DataFrame(random.normal(0, roughness[:, None], (len(roughness), 6)), columns=IMU_FIELDS)
    imu[IMU_FIELDS[-1]] += 9.81
    imu.insert(0, "time_ns", START + 10_000_000 * imu.index)
    odometry = pd.DataFrame(random.normal(0, 0.02, (len(imu) // 5 + 10, 6)), columns=ODOMETRY_FIELDS)
    odometry[SPEED] += 0.8
    odometry.insert(0, "time_ns", START - 3_000_000 + 50_000_000 * odometry.index)
    return imu, odometry


def save_training_drives(folder):
    for seed, ground in enumerate(2 * list(ROUGHNESS), 1):
        (folder / ground).mkdir(parents=True, exist_ok=True)
        for name, table in zip(("imu", "odom"), simulate_drive([ground], seed), strict=True):
            table.to_csv(folder / ground / f"{name}_{seed}.csv", index=False)


def _message(store, kind, stamp, values):
    def make(name, *fields):
        return store.types[name.replace("/", "/msg/")](*fields)

    time = make("builtin_interfaces/Time", *divmod(stamp, 10**9))
    has_sequence = len(store.fielddefs["std_msgs/msg/Header"][1]) == 3
    header = make("std_msgs/Header", *[0] * has_sequence, time, "base")
    level = make("geometry_msgs/Quaternion", 0, 0, 0, 1)
    first, second = make("geometry_msgs/Vector3", *values[:3]), make("geometry_msgs/Vector3", *values[3:])
    if kind == IMU:
        return make("sensor_msgs/Imu", header, level, np.zeros(9), first, np.zeros(9), second, np.zeros(9))
    pose = make("geometry_msgs/Pose", make("geometry_msgs/Point", stamp % 97, 0, 0), level)
    pose = make("geometry_msgs/PoseWithCovariance", pose, np.zeros(36))
    twist = make(
        "geometry_msgs/TwistWithCovariance", make("geometry_msgs/Twist", first, second), np.zeros(36)
    )
    return make("nav_msgs/Odometry", header, "wheels", pose, twist)


def write_bag(path, topics, storage="SQLITE3", compression=None):
    """`topics` has a table for each name. A message arrives 2 ms after its stamp, or at its `arrival`.

    The bag is of ROS 1 if the path ends in .bag.
    """
    if path.suffix == ".bag":
        store, writer = get_typestore(Stores.ROS1_NOETIC), rosbag1.Writer(path)
        serialize = store.serialize_ros1
        if compression:
            writer.set_compression(writer.CompressionFormat[compression])
    else:
        store = get_typestore(Stores.ROS2_JAZZY)
        writer = rosbag2.Writer(path, version=9, storage_plugin=rosbag2.StoragePlugin[storage])
        serialize = store.serialize_cdr
        if compression:
            writer.set_compression(rosbag2.CompressionMode[compression], rosbag2.CompressionFormat.ZSTD)
    with writer:
        messages = []
        for topic, table in topics.items():
            kind, fields = (ODOMETRY, ODOMETRY_FIELDS) if SPEED in table else (IMU, IMU_FIELDS)
            connection = writer.add_connection(topic, kind, typestore=store)
            arrivals = table.get("arrival", table.time_ns + 2_000_000)
            for stamp, arrival, values in zip(table.time_ns, arrivals, table[fields].to_numpy(), strict=True):
                messages.append((connection, arrival, serialize(_message(store, kind, stamp, values), kind)))
        for message in sorted(messages, key=lambda message: message[1]):
            writer.write(*message)
    return path


def echo_lines(table):
    """The header, then a line for each message. Real messages have more covariances."""
    lines = pd.DataFrame({"%time": table.time_ns, "field.header.seq": table.index})
    lines = lines.assign(**{"field.header.stamp": table.time_ns, "field.header.frame_id": "base"})
    if SPEED in table:
        unused = {"field.child_frame_id": "", "field.pose.pose.position.x": table[SPEED].cumsum()}
        unused["field.twist.covariance0"] = 0.1
    else:
        unused = {"field.orientation.z": np.sin(table.index / 50), "field.orientation_covariance0": -1.0}
    return lines.assign(**unused).join(table.drop(columns="time_ns")).to_csv(index=False).splitlines(True)

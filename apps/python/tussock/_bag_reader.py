"""Finds the IMU and odometry topics of a ROS bag, and reads their samples."""

from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import dataclass
from operator import attrgetter
from pathlib import Path
from typing import Any

from rosbags import rosbag1, rosbag2
from rosbags.typesys import Stores, get_typestore

from tussock._bag_errors import BagError, UsageError


@dataclass(frozen=True)
class Sensor:
    name: str
    message_type: str
    fields: tuple[str, ...]

    @property
    def channels(self) -> list[str]:
        """As `rostopic echo -p` and the node name them."""
        return [f"field.{field}" for field in self.fields]


def _axes(*vectors: str) -> tuple[str, ...]:
    return tuple(f"{vector}.{axis}" for vector in vectors for axis in "xyz")


# No pose is read, since a model would learn from it where the robot was rather than what it drove on.
IMU = Sensor("imu", "sensor_msgs/msg/Imu", _axes("angular_velocity", "linear_acceleration"))
ODOMETRY = Sensor("odom", "nav_msgs/msg/Odometry", _axes("twist.twist.linear", "twist.twist.angular"))

# The topic, the header's stamp and the time of arrival in nanoseconds, and the sensor's fields.
Sample = tuple[str, int, int, tuple[float, ...]]


@contextmanager
def _reading() -> Iterator[None]:
    # Damage surfaces as the errors of SQLite, of each decompressor and of plain assertions, too.
    try:
        yield
    except Exception as error:
        raise BagError(f"cannot read it as a bag: {str(error) or 'it is damaged'}") from error


class Bag:
    """A ROS 1 file, or a ROS 2 folder, .db3 or .mcap file."""

    def __init__(self, path: Path) -> None:
        # Both message types are the same in every release. With the standard definitions, a bag needs none
        # of its own, and those of its other topics cannot get in the way.
        self._reader: rosbag1.Reader | rosbag2.Reader
        with _reading():
            if path.suffix == ".bag" and not path.is_dir():
                self._reader = rosbag1.Reader(path)
                self._deserialize = get_typestore(Stores.ROS1_NOETIC).deserialize_ros1
            else:
                self._reader = rosbag2.Reader(path)
                self._deserialize = get_typestore(Stores.ROS2_HUMBLE).deserialize_cdr
            self._reader.open()

    def close(self) -> None:
        self._reader.close()

    def topics(self, sensor: Sensor | None = None) -> list[str]:
        """Those that have messages, of this sensor or of any type."""
        used = [connection for connection in self._reader.connections if connection.msgcount]
        return sorted({one.topic for one in used if sensor is None or one.msgtype == sensor.message_type})

    def listed_messages(self, topic: str) -> int:
        return sum(one.msgcount for one in self._reader.connections if one.topic == topic)

    def choose_topic(self, sensor: Sensor, choice: str | None) -> str | None:
        """The topic that the user chose, or else the sensor's only one, if it has any."""
        topics = self.topics(sensor)
        if choice is None and len(topics) > 1:
            raise UsageError(
                f"{', '.join(topics)} each have {sensor.message_type} messages; choose with --{sensor.name}"
            )
        for topic in topics:
            if choice is None or topic.lstrip("/") == choice.lstrip("/"):
                return topic
        if choice is not None:
            raise UsageError(
                f"--{sensor.name}: {choice} has no {sensor.message_type} messages; "
                f"the topics that do: {', '.join(topics) or 'none'}"
            )
        return None

    def samples(self, sensors: dict[str, Sensor]) -> Iterator[Sample]:
        """Of the sensors on these topics, in order of arrival."""
        connections = [
            one
            for one in self._reader.connections
            if one.topic in sensors and one.msgtype == sensors[one.topic].message_type
        ]
        read_fields = {topic: attrgetter(*sensor.fields) for topic, sensor in sensors.items()}
        with _reading():
            for connection, arrival, data in self._reader.messages(connections):
                message: Any = self._deserialize(data, connection.msgtype)
                stamp = message.header.stamp.sec * 10**9 + message.header.stamp.nanosec
                yield connection.topic, stamp, arrival, read_fields[connection.topic](message)

"""A real ROS master on a free port of the loopback address, and the programs that join it."""

import os
import signal
import socket
import subprocess
import time
from contextlib import suppress
from xmlrpc.client import ServerProxy

# Only a failing test waits this long.
PATIENCE = 180


class Graph:
    """Each program's output goes to NAME.out and NAME.err in the folder."""

    def __init__(self, folder):
        with socket.create_server(("127.0.0.1", 0)) as probe:
            self.port = probe.getsockname()[1]
        address = f"http://127.0.0.1:{self.port}"
        self.folder = folder
        self.master = ServerProxy(address)
        self.programs = {}
        # Debian's tools run on its own Python, and no setting of the user's may lead them to a real robot.
        self.environment = {
            "PATH": os.defpath,
            "HOME": str(folder),
            "ROS_MASTER_URI": address,
            "ROS_IP": "127.0.0.1",
        }

    def start_master(self):
        def answers():
            with suppress(ConnectionRefusedError):
                return self.master.getPid("test")[2] == self.programs["master"].pid

        self.start("master", "rosmaster", "--core", "-p", self.port)
        self.wait_until(answers)

    def start(self, name, *command, stdin=subprocess.PIPE, stdout=None):
        with (
            open(self.folder / f"{name}.out", "w") as output,
            open(self.folder / f"{name}.err", "w") as errors,
        ):
            self.programs[name] = subprocess.Popen(
                list(map(str, command)),
                stdin=stdin,
                stdout=stdout or output,
                stderr=errors,
                env=self.environment,
                start_new_session=True,
            )
        return self.programs[name]

    def lines(self, name):
        """Those that are whole."""
        return (self.folder / f"{name}.out").read_text().split("\n")[:-1]

    def errors(self, name):
        return (self.folder / f"{name}.err").read_text()

    def wait_until(self, condition):
        deadline = time.monotonic() + PATIENCE
        while not condition():
            is_well = all(program.poll() is None for program in self.programs.values())
            assert is_well and time.monotonic() < deadline, {
                name: self.errors(name) for name in self.programs
            }
            time.sleep(0.1)

    def has_listener(self, node, topic):
        """The master knows of a subscriber before it is connected, so the publisher itself is asked."""
        status, _, address = self.master.lookupNode("test", node)
        links = ServerProxy(address).getBusInfo("test")[2] if status == 1 else []
        return any(link[2] == "o" and link[4] == topic for link in links)

    def play(self, bag):
        """Drops nothing: it waits for subscribers, queues every message, and stays until they are sent."""
        options = "--wait-for-subscribers", "--queue=100000", "--keep-alive", "--rate=4", "--quiet"
        self.start("play", "rosbag", "play", bag, *options)

    def stop(self):
        for program in self.programs.values():
            if program.poll() is None:
                os.killpg(program.pid, signal.SIGKILL)
            program.wait()
            if program.stdin:
                program.stdin.close()

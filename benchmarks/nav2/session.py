"""A program of Nav2's in a private ROS domain, and a node from which to call it."""

import os
import signal
import subprocess
import tempfile
import time
from contextlib import ExitStack, suppress
from pathlib import Path

import rclpy
import yaml
from geometry_msgs.msg import TransformStamped
from rclpy.executors import SingleThreadedExecutor
from std_msgs.msg import Header
from tf2_msgs.msg import TFMessage

from astar_planner.ros.messages import LATCHED, pose_message
from astar_planner.ros.sim.processes import private_domain

PATIENCE = 90.0


class Session(ExitStack):
    """The node runs only while the caller waits, and so takes no time from the program."""

    def __init__(self, namespace="/"):
        super().__init__()
        self.enter_context(private_domain())
        self.folder = Path(self.enter_context(tempfile.TemporaryDirectory()))
        os.environ["ROS_LOG_DIR"] = str(self.folder)
        context = rclpy.Context()
        context.init(args=[])
        self.callback(context.try_shutdown)
        self.node = rclpy.create_node(
            "robot", namespace=namespace, context=context, enable_rosout=False
        )
        self.callback(self.node.destroy_node)
        self._executor = SingleThreadedExecutor(context=context)
        self._executor.add_node(self.node)
        self.callback(self._executor.shutdown)
        self._tf = self.node.create_publisher(TFMessage, "/tf_static", LATCHED)
        self._clients = {}

    def start(self, *command):
        with (self.folder / "output").open("wb") as output:
            self.process = subprocess.Popen(
                command, stdout=output, stderr=output, start_new_session=True
            )
        self.callback(self.stop)

    def stop(self):
        """Stop the program as Ctrl-C does, and give its exit code."""
        if self.process.poll() is None:
            os.killpg(self.process.pid, signal.SIGINT)
            with suppress(subprocess.TimeoutExpired):
                return self.process.wait(PATIENCE)
            os.killpg(self.process.pid, signal.SIGKILL)
        return self.process.wait()

    @property
    def log(self):
        return (self.folder / "output").read_text(errors="replace")

    def save(self, name, tree):
        """The path of a new YAML file."""
        (self.folder / name).write_text(yaml.dump(tree, Dumper=_WithoutAnchors))
        return self.folder / name

    def link(self, *links):
        """Publish each (parent frame, child frame, (x, y, yaw)) as a fixed transform."""
        message = TFMessage()
        for parent, child, values in links:
            pose = pose_message(values)
            link = TransformStamped(header=Header(frame_id=parent), child_frame_id=child)
            link.transform.translation.x = pose.position.x
            link.transform.translation.y = pose.position.y
            link.transform.rotation = pose.orientation
            message.transforms.append(link)
        self._tf.publish(message)

    def call(self, kind, name, **fields):
        if name not in self._clients:
            self._clients[name] = self.node.create_client(kind, name)
        client = self._clients[name]
        self.until(client.service_is_ready)
        return self.wait(client.call_async(kind.Request(**fields)))

    def wait(self, future):
        self.until(future.done)
        return future.result()

    def logs(self, text):
        """Return once the program has written this."""
        self.until(lambda: text in self.log)

    def until(self, condition):
        """Run the node until the condition holds, the program dies, or patience runs out."""
        deadline = time.monotonic() + PATIENCE
        while not condition():
            if self.process.poll() is not None or time.monotonic() > deadline:
                raise RuntimeError(f"Nav2 did not do what was expected:\n{self.log[-10_000:]}")
            self._executor.spin_once(0.05)


class _WithoutAnchors(yaml.SafeDumper):
    """ROS cannot read YAML's anchors."""

    def ignore_aliases(self, data):
        return True

"""A client for nodes in other processes, for the tests and the benchmarks."""

import array
import math
import queue
import threading
import time
import uuid
from contextlib import ExitStack, contextmanager, suppress
from importlib import import_module

import numpy as np
import rclpy
from builtin_interfaces.msg import Time
from diagnostic_msgs.msg import DiagnosticArray
from geometry_msgs.msg import PoseStamped, PoseWithCovarianceStamped, TransformStamped
from nav_msgs.msg import OccupancyGrid, Odometry, Path
from nav_msgs.srv import GetPlan
from rcl_interfaces.srv import ListParameters, SetParameters
from rclpy.action import ActionClient
from rclpy.parameter import Parameter
from rclpy.signals import SignalHandlerOptions

from astar_planner.ros.messages import LATCHED, path_poses, pose_message
from astar_planner.ros.process import spinning
from astar_planner.ros.sim.processes import NodeProcess, private_domain, ros_arguments

PATIENCE = 30.0
"""Seconds after which something that must happen is taken not to; only failures wait so long."""


@contextmanager
def inherited_context():
    """For a child of the process that holds the `private_context`."""
    context = rclpy.Context()
    rclpy.init(args=[], context=context, signal_handler_options=SignalHandlerOptions.NO)
    try:
        yield context
    finally:
        context.try_shutdown()


@contextmanager
def private_context():
    with private_domain(), inherited_context() as context:
        yield context


def eventually(condition, patience=PATIENCE):
    """The first true value of `condition()`."""
    deadline = time.monotonic() + patience
    while not (value := condition()):
        if time.monotonic() > deadline:
            raise TimeoutError(f"still false after {patience:g} s")
        time.sleep(0.02)
    return value


def awaited(future, patience=PATIENCE):
    done = threading.Event()
    future.add_done_callback(lambda _: done.set())
    if not done.wait(patience):
        raise TimeoutError(f"no reply within {patience:g} s")
    return future.result()


def stamped(x, y, yaw=0.0, frame="map"):
    message = PoseStamped(pose=pose_message((x, y, yaw if math.isfinite(yaw) else 0)))
    message.header.frame_id = frame
    if not math.isfinite(yaw):
        message.pose.orientation.z = yaw
    return message


def grid_message(values, resolution=0.05, origin=(0, 0, 0), frame="map"):
    message = OccupancyGrid(data=array.array("b", np.asarray(values, np.int8).tobytes()))
    message.header.frame_id = frame
    message.info.height, message.info.width = np.shape(values)
    message.info.resolution, message.info.origin = float(resolution), pose_message(origin)
    return message


def goals_field(action, poses, frame="map"):
    """The `goals` of a ComputePathThroughPoses goal; from Kilted on, only it names the frame."""
    field = action.Goal().goals
    if isinstance(field, list):
        return [stamped(*pose, frame=frame) for pose in poses]
    field.header.frame_id, field.goals = frame, [stamped(*pose, frame="") for pose in poses]
    return field


class Inbox(queue.SimpleQueue):
    """The messages on a topic, oldest first."""

    def next(self, wanted=lambda message: True, patience=PATIENCE):
        deadline = time.monotonic() + patience
        with suppress(queue.Empty):
            while not wanted(message := self.get(timeout=max(deadline - time.monotonic(), 0))):
                pass
            return message
        raise TimeoutError(f"no such message within {patience:g} s")

    def during(self, seconds):
        """Everything unread after waiting this long."""
        time.sleep(seconds)
        return [self.get() for _ in range(self.qsize())]


class SentGoal:
    """rclpy's action client loses replies unless it is used from its executor's thread alone."""

    def __init__(self, client, goal, executor):
        self._executor = executor
        self._handle = self._ask(lambda: client.send_goal_async(goal))
        self.accepted = self._handle.accepted

    def reply(self):
        """Has `status` and `result`."""
        return self._ask(self._handle.get_result_async)

    def cancel(self):
        """Whether the goal could still be cancelled."""
        return bool(self._ask(self._handle.cancel_goal_async).goals_canceling)

    def _ask(self, send):
        answers = Inbox()
        self._executor.create_task(lambda: send().add_done_callback(answers.put))
        return answers.next().result()


class Client(ExitStack):
    """A spinning node whose methods block. It talks to the node named `peer`."""

    def __init__(self, context, namespace, peer):
        super().__init__()
        self.node = rclpy.create_node(
            f"client_{uuid.uuid4().hex}",
            context=context,
            namespace=namespace,
            enable_rosout=False,
            start_parameter_services=False,
        )
        self.callback(self.node.destroy_node)
        self._endpoints = {}
        self._peer = peer
        self.callback(lambda: [each.destroy() for each in self._actions()])
        self.enter_context(spinning(self.node))

    def meet(self):
        """Return once the peer has discovered all our endpoints, which it does in order."""
        latest = self.node.create_client(ListParameters, f"{self._peer}/list_parameters")
        eventually(latest.service_is_ready)
        eventually(lambda: _answers(latest))

    def publisher(self, kind, topic, qos=10):
        if topic not in self._endpoints:
            self._endpoints[topic] = self.node.create_publisher(kind, topic, qos)
            eventually(self._endpoints[topic].get_subscription_count)
            self.meet()
        return self._endpoints[topic]

    def publish(self, topic, message, qos=10):
        self.publisher(type(message), topic, qos).publish(message)

    def inbox(self, kind, topic, qos=100, raw=False):
        inbox = Inbox()
        self.node.create_subscription(kind, topic, lambda each: inbox.put(each), qos, raw=raw)
        self.meet()
        return inbox

    def service(self, kind, name):
        if name not in self._endpoints:
            self._endpoints[name] = self.node.create_client(kind, name)
            eventually(self._endpoints[name].service_is_ready)
            self.meet()
        return self._endpoints[name]

    def call(self, kind, name, **fields):
        return awaited(self.service(kind, name).call_async(kind.Request(**fields)))

    def action(self, kind, name):
        if name not in self._endpoints:
            self._endpoints[name] = ActionClient(self.node, kind, name)
            eventually(self._endpoints[name].server_is_ready)
            self.meet()
        return self._endpoints[name]

    def send_goal(self, kind, name, **fields):
        """The SentGoal, once it is acknowledged."""
        return SentGoal(self.action(kind, name), kind.Goal(**fields), self.node.executor)

    def set_parameter(self, name, value):
        parameters = [Parameter(name, value=value).to_parameter_msg()]
        reply = self.call(SetParameters, f"{self._peer}/set_parameters", parameters=parameters)
        return reply.results[0]

    def _actions(self):
        return [each for each in self._endpoints.values() if isinstance(each, ActionClient)]


def _answers(client):
    try:
        return awaited(client.call_async(ListParameters.Request()), 2)
    except TimeoutError:
        return None


class PlannerClient(Client):
    """The planner node's interfaces, in plain values."""

    def __init__(self, context, namespace):
        super().__init__(context, namespace, "astar_planner")

    def send_map(self, values, **geometry):
        self.publish("map", grid_message(values, **geometry), LATCHED)

    def place_robot(self, x, y, yaw=0.0, frame="map"):
        message = PoseWithCovarianceStamped()
        message.header.frame_id, message.pose.pose = frame, pose_message((x, y, yaw))
        self.publish("initialpose", message)

    def send_odometry(self, x, y, frame="map", stamp=None):
        message = Odometry()
        message.header.frame_id, message.pose.pose = frame, pose_message((x, y, 0))
        message.header.stamp = stamp or message.header.stamp
        self.publish("odom", message)

    def send_transform(self, parent, child, pose, stamp=None):
        """A static transform, unless it has a stamp."""
        message = TransformStamped(child_frame_id=child)
        message.header.frame_id, message.header.stamp = parent, stamp or Time()
        message.transform.translation.x, message.transform.translation.y = map(float, pose[:2])
        message.transform.rotation = pose_message(pose).orientation
        batch = import_module("tf2_msgs.msg").TFMessage(transforms=[message])
        self.publish(*(("tf", batch) if stamp else ("tf_static", batch, LATCHED)))

    def send_goal_pose(self, *pose, **frame):
        self.publish("goal_pose", stamped(*pose, **frame))

    def plans(self):
        return self.inbox(Path, "plan")

    def diagnostics(self):
        """An Inbox of this planner's statuses, each as a dictionary."""
        inbox, name = Inbox(), f"{self.node.get_namespace()}/astar_planner"

        def keep(message):
            for status in (each for each in message.status if each.name == name):
                values = {each.key: each.value for each in status.values}
                inbox.put({"level": status.level, "message": status.message, **values})

        self.node.create_subscription(DiagnosticArray, "/diagnostics", keep, 100)
        self.meet()
        return inbox

    def request_plan(self, start, goal, tolerance=0.0):
        """The service's Path. Each end is a tuple of `stamped`'s arguments."""
        ends = {"start": stamped(*start), "goal": stamped(*goal)}
        return self.call(
            GetPlan, "astar_planner/make_plan", tolerance=float(tolerance), **ends
        ).plan

    def make_plan(self, *ends, **tolerance):
        return path_poses(self.request_plan(*ends, **tolerance))


class RunningPlanner(PlannerClient):
    """A planner node in its own process, and a client of it."""

    def __init__(self, context, namespace, before=lambda client: None, **parameters):
        super().__init__(context, namespace)
        before(self)
        arguments = ros_arguments(namespace, parameters)
        self._child = self.enter_context(NodeProcess("astar_planner.ros.main", arguments))
        self.process = self._child.process
        self.callback(self._stop)

    @property
    def log(self):
        return self._child.log

    def logs(self, text, times=1):
        """Wait until the log has `text`."""
        eventually(lambda: self.log.count(text) >= times)

    def _stop(self):
        self.process.terminate()
        if self.process.wait(PATIENCE) or "Traceback" in self.log:
            raise AssertionError(f"the planner exited with {self.process.returncode}:\n{self.log}")

"""Running a node as a process: its signals and its exit code."""

from __future__ import annotations

import gc
import queue
import signal
import sys
import threading
from collections.abc import Callable, Iterator
from contextlib import ExitStack, contextmanager

import rclpy
from rclpy.executors import SingleThreadedExecutor
from rclpy.node import Node
from rclpy.signals import SignalHandlerOptions

from astar_planner.errors import MapError, OptionError

_STOP_SIGNALS = (signal.SIGINT, signal.SIGTERM)
# A thread waits this long for a busy one each time it needs Python's lock. The default, 5 ms, is
# longer than most plans.
_SWITCH_SECONDS = 0.0005


def run(make_node: Callable[[], Node], args: list[str] | None = None) -> int:
    """Spin the node until SIGINT or SIGTERM, and return the process's exit code."""
    exit_codes: queue.SimpleQueue[int] = queue.SimpleQueue()
    for number in _STOP_SIGNALS:
        signal.signal(number, lambda *_: exit_codes.put(0))
    sys.setswitchinterval(_SWITCH_SECONDS)
    with ExitStack() as cleanup:
        cleanup.callback(_ignore_stop_signals)
        try:
            # rclpy's own handlers would end the context under the threads that still use it.
            rclpy.init(args=args, signal_handler_options=SignalHandlerOptions.NO)
            cleanup.callback(rclpy.try_shutdown)
            node = make_node()
        except (OptionError, MapError, RuntimeError) as error:
            print(f"Cannot start: {error}", file=sys.stderr)
            return 2
        cleanup.callback(node.destroy_node)
        # What exists by now lasts for good, and scanning it would stall a request.
        gc.collect()
        gc.freeze()
        cleanup.enter_context(spinning(node, on_end=lambda: exit_codes.put(1)))
        return exit_codes.get()


@contextmanager
def spinning(node: Node, on_end: Callable[[], None] = lambda: None) -> Iterator[None]:
    """Run the node's callbacks on another thread, which leaves this one free to hear signals."""
    executor, stop = SingleThreadedExecutor(context=node.context), threading.Event()
    executor.add_node(node)

    def spin() -> None:
        try:
            while not stop.is_set():
                try:
                    executor.spin_once()
                except RuntimeError as error:  # From ROS, such as a reply to a client that has gone
                    node.get_logger().warning(str(error))
        finally:
            on_end()

    thread = threading.Thread(target=spin, name="executor", daemon=True)
    thread.start()
    try:
        yield
    finally:
        executor.create_task(stop.set)
        thread.join()
        executor.remove_node(node)
        executor.shutdown()


def _ignore_stop_signals() -> None:
    """Under `ros2 launch` a Ctrl-C arrives twice, and Python drops its handlers as it exits."""
    for number in _STOP_SIGNALS:
        signal.signal(number, signal.SIG_IGN)

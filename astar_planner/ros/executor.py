"""A lean executor with one thread for each callback group.

rclpy's standard executors rebuild their wait set several times for each message, which takes
longer than a plan, and its experimental EventsExecutor spins a core in some releases.
Callbacks here must not await.
"""

from __future__ import annotations

import inspect
import threading
import traceback
from collections import defaultdict, deque
from collections.abc import Callable
from contextlib import ExitStack, suppress
from functools import partial
from typing import Any

from rclpy.exceptions import InvalidHandle
from rclpy.impl.implementation_singleton import rclpy_implementation as native
from rclpy.node import Node
from rclpy.waitable import NumberOfEntities

_FOREVER = -1


class Executor:
    """Runs a node's callbacks from construction until `close`. If one raises, calls `on_crash`."""

    def __init__(self, node: Node, on_crash: Callable[[], None] = lambda: None) -> None:
        self._node, self._on_crash = node, on_crash
        self._lock = threading.Lock()
        self._closed = False
        self._default = _Lane(node, on_crash)
        self._lanes: dict[object, _Lane] = {node.default_callback_group: self._default}
        node.executor = self  # type: ignore[assignment]
        self.wake()

    def add_node(self, node: Node) -> bool:
        return node is self._node

    def create_task(self, callback: Callable[..., Any], *args: Any) -> None:
        """Run this on the thread of the node's default callback group."""
        self._default.schedule(partial(callback, *args))

    def wake(self) -> None:
        """The node calls this whenever it has gained or lost an entity."""
        node: Any = self._node
        with self._lock:
            if self._closed:
                return
            members: dict[object, dict[str, list[Any]]] = defaultdict(lambda: defaultdict(list))
            # Publishers' QoS events are many and rare, and would slow every wait. Subscriptions'
            # must stay put: in Fast DDS they would wake another thread at every message.
            aside = {id(event) for each in list(node.publishers) for event in each.event_handlers}
            for kind in (*_HANDLERS, "waitable"):
                for entity in list(getattr(node, kind + "s")):
                    group = "publishers" if id(entity) in aside else entity.callback_group
                    members[group][kind].append(entity)
            for group in members.keys() - self._lanes.keys():
                self._lanes[group] = _Lane(node, self._on_crash)
            for group, lane in self._lanes.items():
                lane.schedule(partial(lane.watch, members[group]))

    def close(self) -> None:
        with self._lock:
            self._closed = True
        for lane in self._lanes.values():
            lane.close()


class _Lane:
    """A thread that waits on some entities and runs their callbacks."""

    def __init__(self, node: Node, on_crash: Callable[[], None]) -> None:
        self._context, self._on_crash = node.context.handle, on_crash
        self._alarm = native.GuardCondition(self._context)
        self._tasks: deque[Callable[[], Any]] = deque()
        self._closed = False
        self._in_use = ExitStack()
        self.watch(defaultdict(list))
        self._thread = threading.Thread(target=self._run, name="executor", daemon=True)
        self._thread.start()

    def schedule(self, task: Callable[[], Any]) -> None:
        self._tasks.append(task)
        if threading.current_thread() is not self._thread:
            self._alarm.trigger_guard_condition()

    def close(self) -> None:
        self._closed = True
        self._alarm.trigger_guard_condition()
        self._thread.join()
        self._in_use.close()

    def watch(self, members: dict[str, list[Any]]) -> None:
        """Wait on these from now on. Their handles are held, so none is freed during a wait."""
        self._in_use.close()
        held: dict[str, list[Any]] = defaultdict(list)
        for kind, entities in members.items():
            for entity in entities:
                with suppress(InvalidHandle):
                    self._in_use.enter_context(entity if kind == "waitable" else entity.handle)
                    held[kind].append(entity)
        self._waitables = held["waitable"]
        subscriptions, timers, clients, services = (len(held[kind]) for kind in _HANDLERS)
        count = NumberOfEntities(subscriptions, 1, timers, clients, services)
        for waitable in self._waitables:
            count += waitable.get_num_entities()
        self._wait_set = wait_set = native.WaitSet(
            count.num_subscriptions,
            count.num_guard_conditions,
            count.num_timers,
            count.num_clients,
            count.num_services,
            count.num_events,
            self._context,
        )
        self._additions = [(wait_set.add_guard_condition, self._alarm)]
        self._entities = {}
        for kind in filter(held.get, _HANDLERS):
            self._additions += [(getattr(wait_set, f"add_{kind}"), e.handle) for e in held[kind]]
            self._entities[kind] = {entity.handle.pointer: entity for entity in held[kind]}
        self._additions += [(waitable.add_to_wait_set, wait_set) for waitable in self._waitables]

    def _run(self) -> None:
        try:
            while not self._closed:
                self._serve_ready()
                while self._tasks:
                    _complete(self._tasks.popleft()())
        except Exception:
            traceback.print_exc()
            self._on_crash()

    def _serve_ready(self) -> None:
        wait_set = self._wait_set
        wait_set.clear_entities()
        for add, item in self._additions:
            add(item)
        wait_set.wait(_FOREVER)
        # In order of creation, and topics first: a request sees the map and pose sent before it.
        for kind, entities in self._entities.items():
            for pointer in wait_set.get_ready_entities(kind):
                if pointer in entities:
                    _HANDLERS[kind](entities[pointer])
        for waitable in self._waitables:
            if waitable.is_ready(wait_set):
                _complete(waitable.execute(waitable.take_data()))


def _complete(result: Any) -> None:
    """Run a coroutine, as rclpy's own handlers are, to its end."""
    if inspect.iscoroutine(result):
        with suppress(StopIteration):
            result.send(None)
            raise RuntimeError(f"{result!r} awaited, which this executor does not support")


def _take_message(subscription: Any) -> None:
    if taken := subscription.handle.take_message(subscription.msg_type, subscription.raw):
        subscription.callback(taken[0])


def _fire(timer: Any) -> None:
    if timer.handle.is_timer_ready():
        timer.handle.call_timer()
        timer.callback()


def _take_response(client: Any) -> None:
    header, response = client.handle.take_response(client.srv_type.Response)
    if header is not None:
        try:
            future = client.get_pending_request(header.request_id.sequence_number)
        except KeyError:  # The caller gave up.
            return
        future.set_result(response)


def _take_request(service: Any) -> None:
    request, header = service.handle.service_take_request(service.srv_type.Request)
    if header is not None:
        response = service.callback(request, service.srv_type.Response())
        with suppress(native.RCLError):  # The client has gone.
            service.send_response(response, header)


_HANDLERS = {
    "subscription": _take_message,
    "timer": _fire,
    "client": _take_response,
    "service": _take_request,
}

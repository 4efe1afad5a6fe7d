"""Hearing a topic whether its publishers are latched or volatile."""

from __future__ import annotations

import time
from collections import deque
from collections.abc import Callable
from functools import partial
from typing import Any

from rclpy.node import Node
from rclpy.qos import DurabilityPolicy, QoSProfile, ReliabilityPolicy
from rclpy.serialization import deserialize_message

from astar_planner.ros.qos import NO_SUBSCRIPTION_EVENTS

_COPY_SECONDS = 1.0  # The two copies of a message arrive well within this of each other.


class EitherDurability:
    """Calls `take(message, latched)` once for each message on a topic.

    Only a latched subscription gets what was published before it began, and only a volatile one
    hears a volatile publisher, so there is one of each. A latched publisher reaches both, and
    the second copy of its message is dropped, since it could undo a later change.
    """

    def __init__(
        self, node: Node, kind: type, topic: str, depth: int, take: Callable[[Any, bool], None]
    ) -> None:
        self.name = node.resolve_topic_name(topic)
        self._node, self._kind, self._take = node, kind, take
        self._single: deque[bytes] = deque(maxlen=depth)
        """The latest messages that one subscription has had, and the other has not."""
        self._single_is_latched = False
        self._first: tuple[bytes, float] | None = None
        """The first message of all and its time, while only the latched subscription has had it."""
        self._heard = False
        for durability in (DurabilityPolicy.TRANSIENT_LOCAL, DurabilityPolicy.VOLATILE):
            node.create_subscription(
                kind,
                topic,
                partial(self._on_bytes, durability == DurabilityPolicy.TRANSIENT_LOCAL),
                QoSProfile(depth=depth, durability=durability),
                # By default the latched one would warn that it cannot hear a volatile publisher.
                event_callbacks=NO_SUBSCRIPTION_EVENTS,
                raw=True,
            )

    @property
    def joined_at(self) -> float | None:
        """If the first message was one latched before the node listened, when it came."""
        if self._first and time.monotonic() - self._first[1] > _COPY_SECONDS:
            return self._first[1]
        return None

    def unheard(self) -> list[str]:
        """A sentence for each publisher whose QoS neither subscription matches."""
        return [
            f"Cannot hear {each.node_name} on {self.name}: its QoS is best effort, not reliable"
            for each in self._node.get_publishers_info_by_topic(self.name)
            if each.qos_profile.reliability == ReliabilityPolicy.BEST_EFFORT
        ]

    def _on_bytes(self, latched: bool, data: bytes) -> None:
        if latched and not self._heard:
            self._first = data, time.monotonic()
        elif not latched and self._first and self._first[0] == data:
            self._first = None
        self._heard = True
        if latched != self._single_is_latched:
            if data in self._single:
                while self._single.popleft() != data:
                    pass
                return
            self._single.clear()
        self._single.append(data)
        self._single_is_latched = latched
        self._take(deserialize_message(data, self._kind), latched)

"""Quality-of-service settings that several parts share."""

from __future__ import annotations

from typing import Any

from rclpy.node import Node
from rclpy.publisher import Publisher
from rclpy.qos import QoSProfile

try:
    from rclpy.event_handler import PublisherEventCallbacks, SubscriptionEventCallbacks
except ImportError:  # Humble
    from rclpy.qos_event import PublisherEventCallbacks, SubscriptionEventCallbacks

# ROS's default keeps ten requests, and silently drops the rest of a burst.
BURSTS = QoSProfile(depth=5000)
NO_SUBSCRIPTION_EVENTS = SubscriptionEventCallbacks(use_default_callbacks=False)


def quiet_publisher(node: Node, kind: Any, topic: str, qos: QoSProfile | int) -> Publisher:
    """A publisher that leaves it to subscribers to warn of a mismatch.

    rclpy's executor sets up each warning anew for every message that the node receives.
    """
    no_events = PublisherEventCallbacks(use_default_callbacks=False)
    return node.create_publisher(kind, topic, qos, event_callbacks=no_events)

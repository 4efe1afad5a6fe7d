"""A simulated robot, and the demo that drives it with the planner node."""

from pathlib import Path

WAREHOUSE = Path(__file__).with_name("warehouse.yaml")

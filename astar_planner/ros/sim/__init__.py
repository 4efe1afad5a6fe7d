"""A simulated robot, and the demo that drives it with the planner node."""

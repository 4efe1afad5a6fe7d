"""The leg planner for a robot with an outline or a turning radius."""

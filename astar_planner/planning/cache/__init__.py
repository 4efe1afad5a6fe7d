"""What is derived from a costmap, and kept as the costmap changes."""

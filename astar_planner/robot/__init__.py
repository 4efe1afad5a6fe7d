"""A robot's shape and steering: what its outline hits, and the curves that it can drive."""

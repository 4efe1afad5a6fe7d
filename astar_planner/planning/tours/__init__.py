"""The order in which to visit several goals."""

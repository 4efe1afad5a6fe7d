"""From a grid route to the poses that a robot drives."""

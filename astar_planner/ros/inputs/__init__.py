"""What the node listens to: maps, keepout masks, frames and the robot's pose."""

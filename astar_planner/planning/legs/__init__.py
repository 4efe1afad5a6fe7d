"""The leg planners: each turns a snapshot and two poses into a plan."""

"""The plugin beside Nav2's own planners, in a real planner_server."""

# The planner's settings under Nav2. Override them in an astar_planner section of your own
# Nav2 parameter file.
astar_planner:
  ros__parameters:
    map_source: nav2
    # bt_navigator listens there, and asks for the path itself.
    listen_to_goal_pose: false

# The rest are floors: nav2.launch.py raises your values to these, and never lowers them.
bt_navigator:
  ros__parameters:
    # On Jazzy, one acknowledgement later than this (20 ms in stock) ends the navigation.
    default_server_timeout: 1000
    # The trees fail to load unless the planner has started within this many ms.
    wait_for_service_timeout: 10000

global_costmap:
  global_costmap:
    ros__parameters:
      # With both stock rates at 1 Hz, every second update can go unpublished.
      publish_frequency: 2.0

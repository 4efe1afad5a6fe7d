# Every parameter of the planner node, at its default. docs/node.md gives the ranges.
/**/astar_planner:
  ros__parameters:
    # --- Inputs; these are read at start-up only
    # What the map topic holds: an occupancy map, or a costmap scaled to 0-100 (occupancy, scaled)
    map_source: occupancy
    # Plan to the goals on goal_pose
    listen_to_goal_pose: true

    # --- Inflation, of occupancy maps and keepout masks
    # Radius of the robot's disc; nearer cells are blocked (m)
    robot_radius: 0.22
    # Distance from an obstacle at which its cost ends (m)
    inflation_radius: 0.7
    # Rate at which cost decays with distance (1/m)
    cost_scaling_factor: 3.0
    # Treat unknown cells and the map's edge as walls, to keep the body on seen floor
    inflate_around_unknown: false

    # --- Occupancy maps
    # Occupancy at or above which a cell is a wall (%)
    occupied_threshold: 65

    # --- Search, and the robot's shape
    # A cell of cost c weighs 1 + cost_weight * c / 252
    cost_weight: 2.0
    # Neighbours of a cell (4, 8)
    connectivity: 8
    # Guess of the remaining cost; auto adds landmarks and reuses the last search
    heuristic: auto
    # Factor on the heuristic, and so on the bound; inf is greedy
    heuristic_weight: 1.0
    # When a route may cross unknown cells (last_resort, cross, forbid)
    unknown: last_resort
    # How far a blocked goal may move (m)
    tolerance: 0.5
    # Longest way out for a start too near an obstacle (m)
    max_escape: 1.0
    # Turn the grid route into straight runs and curves
    smooth: true
    # End on the heading of approach instead of the goal's yaw
    use_final_approach_orientation: false
    # Cross regions of equal cost without expanding every cell
    jump: true
    # Time after which a request fails; 0 is no limit (s)
    max_planning_time: 0.0
    # Most memory for landmark tables; 0 builds none (MB)
    landmark_memory: 256.0
    # Where the goal cannot be reached, give the path that best approaches it
    allow_partial: false
    # The robot's outline in metres, such as [[0.5, 0.3], [0.5, -0.3], ...]; empty is a disc
    footprint: ''
    # Tightest turn that the robot can drive; 0 turns on the spot (m)
    minimum_turning_radius: 0.0
    # Let a robot with a heading drive backwards
    allow_reversing: false
    # Factor on every metre driven backwards
    reverse_penalty: 2.0
    # End on the goal's yaw, on that or its opposite, or on any (exact, either, any)
    goal_heading: exact

    # --- Replanning
    # Excess over the cheapest route at which the robot switches to it
    switch_margin: 0.05

    # --- Maps, poses and clients
    # Map file to use as the keepout mask; empty for none
    keepout_file: ''
    # How long a request waits for a current map (s)
    map_timeout: 2.0
    # The robot's frame in TF
    robot_base_frame: base_link
    # How long a request waits for a transform or a pose (s)
    transform_tolerance: 0.3
    # Age at which a TF or odometry pose is refused (s)
    max_pose_age: 2.0
    # Distance from a goal at which replanning to it ends (m)
    goal_reached_distance: 0.25
    # The planner_id that action goals may name
    planner_id: GridBased

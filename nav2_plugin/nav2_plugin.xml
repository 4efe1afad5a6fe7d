<library path="astar_planner_nav2_plugin">
  <class type="astar_planner::AStarPlanner" base_class_type="nav2_core::GlobalPlanner">
    <description>A fast A* planner with a proved bound, for discs, carts and cars.</description>
  </class>
</library>

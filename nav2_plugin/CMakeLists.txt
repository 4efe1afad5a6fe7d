# setup.py runs this wherever Nav2 is installed.
cmake_minimum_required(VERSION 3.20)
project(astar_planner_nav2_plugin)

include(embedded_planner.cmake)
find_package(ament_cmake REQUIRED)
set(ROS_PACKAGES nav2_core nav2_costmap_2d nav_msgs pluginlib rclcpp rclcpp_lifecycle tf2_ros)
foreach(package IN LISTS ROS_PACKAGES)
  find_package(${package} REQUIRED)
endforeach()

add_library(${PROJECT_NAME} SHARED plugin.cpp)
target_link_libraries(${PROJECT_NAME} embedded_planner)
if(TARGET nav2_core::nav2_core)  # From Kilted on
  target_link_libraries(${PROJECT_NAME}
    nav2_core::nav2_core nav2_costmap_2d::nav2_costmap_2d_core pluginlib::pluginlib
    ${nav_msgs_TARGETS})
else()
  ament_target_dependencies(${PROJECT_NAME} SYSTEM ${ROS_PACKAGES})
endif()
if(nav2_core_VERSION VERSION_GREATER_EQUAL 1.5)
  target_compile_features(${PROJECT_NAME} PRIVATE cxx_std_20)
endif()
# Nav2 also exports its costmap layers, whose factories are lost if we load them before it does.
target_link_options(${PROJECT_NAME} PRIVATE "LINKER:--as-needed")
# This finds a libpython that is outside the system's folders.
set_target_properties(${PROJECT_NAME} PROPERTIES INSTALL_RPATH_USE_LINK_PATH ON)

install(TARGETS ${PROJECT_NAME} DESTINATION lib)
install(FILES nav2_plugin.xml DESTINATION share/astar_planner)
file(WRITE "${PROJECT_BINARY_DIR}/index/astar_planner" "share/astar_planner/nav2_plugin.xml\n")
install(DIRECTORY "${PROJECT_BINARY_DIR}/index/"
  DESTINATION share/ament_index/resource_index/nav2_core__pluginlib__plugin)

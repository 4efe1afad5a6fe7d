cmake_minimum_required(VERSION 3.20)
project(benchmark_client)

find_package(nav2_msgs REQUIRED)
find_package(rclcpp_action REQUIRED)

add_executable(client client.cpp)
target_compile_features(client PRIVATE cxx_std_17)
target_compile_options(client PRIVATE -Wall -Wextra -Wpedantic -Werror)
target_link_libraries(client rclcpp::rclcpp rclcpp_action::rclcpp_action ${nav2_msgs_TARGETS})
install(TARGETS client DESTINATION bin)

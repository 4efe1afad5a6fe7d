// Times ComputePathToPose as bt_navigator sees it: from sending a goal to holding its result.
// It reads lines of: planner_id, use_start, then x, y and yaw of the start and of the goal.
// It answers each with: round trip and planning_time in seconds, then x, y and yaw of each pose.
#include <chrono>
#include <cmath>
#include <iomanip>
#include <iostream>
#include <nav2_msgs/action/compute_path_to_pose.hpp>
#include <rclcpp/rclcpp.hpp>
#include <rclcpp_action/rclcpp_action.hpp>

using nav2_msgs::action::ComputePathToPose;
using Clock = std::chrono::steady_clock;

constexpr std::chrono::seconds kPatience(60);

std::istream& operator>>(std::istream& in, geometry_msgs::msg::PoseStamped& stamped) {
  double yaw = 0;
  in >> stamped.pose.position.x >> stamped.pose.position.y >> yaw;
  stamped.pose.orientation.z = std::sin(yaw / 2);
  stamped.pose.orientation.w = std::cos(yaw / 2);
  stamped.header.frame_id = "map";
  return in;
}

int main(int count, char** arguments) {
  rclcpp::init(count, arguments);
  auto node = std::make_shared<rclcpp::Node>("planner_benchmark");
  auto client = rclcpp_action::create_client<ComputePathToPose>(node, "compute_path_to_pose");
  rclcpp::executors::SingleThreadedExecutor executor;
  executor.add_node(node);
  auto arrives = [&](auto& future) {
    return executor.spin_until_future_complete(future, kPatience) ==
           rclcpp::FutureReturnCode::SUCCESS;
  };
  if (!client->wait_for_action_server(kPatience)) return 1;

  ComputePathToPose::Goal goal;
  while (std::cin >> goal.planner_id >> goal.use_start >> goal.start >> goal.goal) {
    auto began = Clock::now();
    auto accepted = client->async_send_goal(goal);
    if (!arrives(accepted) || !accepted.get()) return 1;
    auto finished = client->async_get_result(accepted.get());
    if (!arrives(finished)) return 1;
    std::chrono::duration<double> round_trip = Clock::now() - began;

    const auto& result = *finished.get().result;
    std::cout << std::setprecision(12) << round_trip.count() << " "
              << rclcpp::Duration(result.planning_time).seconds();
    for (const auto& each : result.path.poses) {
      const auto& [position, q] = std::tie(each.pose.position, each.pose.orientation);
      std::cout << " " << position.x << " " << position.y << " " << 2 * std::atan2(q.z, q.w);
    }
    std::cout << std::endl;
  }
  rclcpp::shutdown();
}

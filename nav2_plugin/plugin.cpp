// Converts between Nav2's types and EmbeddedPlanner's, on Humble, Jazzy, Kilted and Lyrical.
#include <atomic>
#include <cmath>
#include <nav2_core/global_planner.hpp>
#include <nav_msgs/msg/grid_cells.hpp>
#include <optional>
#include <pluginlib/class_list_macros.hpp>
#include <pluginlib/exceptions.hpp>

#include "embedded_planner.hpp"

#if __has_include(<nav2_core/planner_exceptions.hpp>)
#include <nav2_core/planner_exceptions.hpp>
#else
#include <nav2_core/exceptions.hpp>
#define NAV2_HUMBLE
#endif
#if __has_include(<nav2_ros_common/lifecycle_node.hpp>)
#define NAV2_LYRICAL
using ServerNode = nav2::LifecycleNode;
#else
using ServerNode = rclcpp_lifecycle::LifecycleNode;
#endif

namespace astar_planner {
namespace {

using geometry_msgs::msg::PoseStamped;
using nav_msgs::msg::GridCells;
using nav_msgs::msg::Path;

// The robot may move this far between the server's look at TF and ours.
constexpr double kAtRobotMetres = 0.05;

[[noreturn]] void throw_for_nav2(const Failure& failure) {
#ifndef NAV2_HUMBLE
  using namespace nav2_core;
  if (failure.kind == "StartOutsideMapBounds") throw StartOutsideMapBounds(failure.what());
  if (failure.kind == "GoalOutsideMapBounds") throw GoalOutsideMapBounds(failure.what());
  if (failure.kind == "StartOccupied") throw StartOccupied(failure.what());
  if (failure.kind == "GoalOccupied") throw GoalOccupied(failure.what());
  if (failure.kind == "NoValidPathCouldBeFound") throw NoValidPathCouldBeFound(failure.what());
  if (failure.kind == "PlannerTimedOut") throw PlannerTimedOut(failure.what());
  if (failure.kind == "PlannerCancelled") throw PlannerCancelled(failure.what());
#endif
  throw nav2_core::PlannerException(failure.what());
}

Value value_of(const rclcpp::ParameterValue& value) {
  if (value.get_type() == rclcpp::PARAMETER_BOOL) return value.get<bool>();
  if (value.get_type() == rclcpp::PARAMETER_INTEGER) return value.get<std::int64_t>();
  if (value.get_type() == rclcpp::PARAMETER_DOUBLE) return value.get<double>();
  return rclcpp::to_string(value);
}

Pose pose_of(const PoseStamped& stamped) {
  const auto& q = stamped.pose.orientation;
  return {stamped.pose.position.x, stamped.pose.position.y,
          std::atan2(2 * (q.w * q.z + q.x * q.y), q.w * q.w + q.x * q.x - q.y * q.y - q.z * q.z)};
}

std::vector<Point> outline_of(const std::vector<geometry_msgs::msg::Point>& footprint) {
  std::vector<Point> outline;
  for (const auto& corner : footprint) outline.push_back({corner.x, corner.y});
  return outline;
}

}  // namespace

class AStarPlanner : public nav2_core::GlobalPlanner {
 public:
  void configure(const ServerNode::WeakPtr& parent, std::string name,
                 std::shared_ptr<tf2_ros::Buffer> tf,
                 std::shared_ptr<nav2_costmap_2d::Costmap2DROS> costmap) override {
    rclcpp_lifecycle::LifecycleNode::SharedPtr node = parent.lock();
    node_ = node, name_ = name, tf_ = tf, costmap_ = costmap;
    logger_ = node->get_logger(), clock_ = node->get_clock();
    node->get_parameter("costmap_update_timeout", costmap_timeout_);
    std::vector<rclcpp::Parameter> in_file;
    for (const auto& each : node->get_node_parameters_interface()->get_parameter_overrides()) {
      in_file.emplace_back(each.first, each.second);
    }
    auto declared = node->get_parameters(node->list_parameters({name}, 0).names);
    auto log = [this](bool is_warning, const std::string& text) {
      if (is_warning) {
        RCLCPP_WARN(logger_, "%s: %s", name_.c_str(), text.c_str());
      } else {
        RCLCPP_INFO(logger_, "%s: %s", name_.c_str(), text.c_str());
      }
    };
    try {
      planner_ = std::make_unique<EmbeddedPlanner>(ours(in_file), ours(declared), log);
    } catch (const std::exception& error) {
      // Humble's server catches no other type.
      throw pluginlib::PluginlibException(name + ": " + error.what());
    }
    show_parameters();
    timer_ = node->create_wall_timer(std::chrono::milliseconds(200), [this] { catch_up(); });
    on_change_ = node->add_on_set_parameters_callback([this](auto& all) { return change(all); });
    expanded_ = rclcpp::create_publisher<GridCells>(node, "~/" + name + "/expanded", 1);
  }

  void activate() override {}
  void deactivate() override { catch_up(); }
  void cleanup() override {
    on_change_.reset(), timer_.reset(), expanded_.reset(), planner_.reset();
  }

#if defined(NAV2_HUMBLE)
  Path createPlan(const PoseStamped& start, const PoseStamped& goal) override {
    return plan(start, {}, goal, nullptr);
  }
#elif defined(NAV2_LYRICAL)
  Path createPlan(const PoseStamped& start, const PoseStamped& goal,
                  const std::vector<PoseStamped>& vias, std::function<bool()> cancelled) override {
    return plan(start, vias, goal, cancelled);
  }
#else
  Path createPlan(const PoseStamped& start, const PoseStamped& goal,
                  std::function<bool()> cancelled) override {
    return plan(start, {}, goal, cancelled);
  }
#endif

 private:
  Path plan(const PoseStamped& start, const std::vector<PoseStamped>& vias, const PoseStamped& goal,
            std::function<bool()> cancelled) try {
    // A later leg through poses starts on the last pose that we returned, stamp and all.
    Request request{pose_of(start),
                    {},
                    outline_of(costmap_->getUnpaddedRobotFootprint()),
                    outline_of(costmap_->getRobotFootprint()),
                    start == robots_last_end_ || is_at_robot(start),
                    expanded_->get_subscription_count() > 0,
                    cancelled};
    for (const auto& via : vias) request.goals.push_back(pose_of(via));
    request.goals.push_back(pose_of(goal));
    GridCells expanded;
    {
      auto& grid = *costmap_->getCostmap();
      std::lock_guard lock(*grid.getMutex());
      // A clear since the server's own check has left the costmap without its walls.
      if (costmap_timeout_ > 0 && !costmap_->isCurrent()) {
        throw Failure("PlannerTimedOut", "the costmap went out of date during the request");
      }
      planner_->read({grid.getCharMap(),
                      grid.getSizeInCellsY(),
                      grid.getSizeInCellsX(),
                      grid.getResolution(),
                      {grid.getOriginX(), grid.getOriginY()}});
      expanded.cell_width = expanded.cell_height = grid.getResolution();
    }
    Answer answer = planner_->plan(request);

    Path path;
    path.header.frame_id = costmap_->getGlobalFrameID();
    path.header.stamp = clock_->now();
    PoseStamped next;
    next.header = expanded.header = path.header;
    path.poses.reserve(answer.poses.size());
    for (const auto& [x, y, yaw] : answer.poses) {
      next.pose.position.x = x, next.pose.position.y = y;
      next.pose.orientation.z = std::sin(yaw / 2), next.pose.orientation.w = std::cos(yaw / 2);
      path.poses.push_back(next);
    }
    if (request.from_robot) robots_last_end_ = next;
    for (const auto& [x, y] : answer.expanded) expanded.cells.emplace_back().set__x(x).set__y(y);
    if (!expanded.cells.empty()) expanded_->publish(expanded);
    has_planned_ = true;
    return path;
  } catch (const Failure& failure) {
    throw_for_nav2(failure);
  }

  // Unlike the costmap's getRobotPose, this never waits for a robot that is not there.
  bool is_at_robot(const PoseStamped& start) const try {
    auto robot = tf_->lookupTransform(costmap_->getGlobalFrameID(), costmap_->getBaseFrameID(),
                                      tf2::TimePointZero)
                     .transform.translation;
    const auto& at = start.pose.position;
    return std::hypot(at.x - robot.x, at.y - robot.y) <= kAtRobotMetres;
  } catch (const tf2::TransformException&) {
    return false;
  }

  // The parameters of this plugin's block, without its name.
  Values ours(const std::vector<rclcpp::Parameter>& parameters) const {
    Values values;
    for (const auto& each : parameters) {
      if (each.get_name().rfind(name_ + ".", 0) != 0) continue;
      values[each.get_name().substr(name_.size() + 1)] = value_of(each.get_parameter_value());
    }
    return values;
  }

  rcl_interfaces::msg::SetParametersResult change(const std::vector<rclcpp::Parameter>& all) {
    rcl_interfaces::msg::SetParametersResult result;
    try {
      if (Values changes = ours(all); !changes.empty()) {
        planner_->change(changes);
        has_changed_ = true;
      }
      return result.set__successful(true);
    } catch (const std::exception& error) {
      return result.set__reason(error.what());
    }
  }

  // Logging would delay a path, and ROS forbids setting one parameter from another's callback.
  void catch_up() try {
    if (has_planned_.exchange(false)) planner_->report();
    if (has_changed_.exchange(false)) show_parameters();
  } catch (const std::exception& error) {
    RCLCPP_ERROR(logger_, "%s: %s", name_.c_str(), error.what());
  }

  // Makes the node's parameters say what the planner uses.
  void show_parameters() {
    auto node = node_.lock();
    if (!node) return;
    for (const auto& [key, used, description] : planner_->parameters()) {
      auto value = std::visit([](auto plain) { return rclcpp::ParameterValue(plain); }, used);
      std::string name = name_ + "." + key;
      rcl_interfaces::msg::ParameterDescriptor about;
      about.description = description;
      about.dynamic_typing = true;  // The planner checks types itself, and takes 1 for 1.0.
      if (!node->has_parameter(name)) node->declare_parameter(name, value, about, true);
      if (node->get_parameter(name).get_parameter_value() != value) {
        node->set_parameter(rclcpp::Parameter(name, value));
      }
    }
  }

  std::string name_;
  double costmap_timeout_ = 1;  // At 0, the user accepts a costmap that is not current.
  rclcpp_lifecycle::LifecycleNode::WeakPtr node_;
  rclcpp::Logger logger_ = rclcpp::get_logger("astar_planner");
  rclcpp::Clock::SharedPtr clock_;
  std::shared_ptr<tf2_ros::Buffer> tf_;
  std::shared_ptr<nav2_costmap_2d::Costmap2DROS> costmap_;
  std::unique_ptr<EmbeddedPlanner> planner_;
  std::atomic<bool> has_planned_ = false, has_changed_ = false;
  std::optional<PoseStamped> robots_last_end_;
  rclcpp::Publisher<GridCells>::SharedPtr expanded_;
  rclcpp::TimerBase::SharedPtr timer_;
  rclcpp::node_interfaces::OnSetParametersCallbackHandle::SharedPtr on_change_;
};

}  // namespace astar_planner

PLUGINLIB_EXPORT_CLASS(astar_planner::AStarPlanner, nav2_core::GlobalPlanner)

// astar_planner.nav2.PluginPlanner, run in an embedded Python. Nothing here knows of ROS.
#pragma once

#include <array>
#include <cstdint>
#include <functional>
#include <map>
#include <memory>
#include <mutex>
#include <stdexcept>
#include <string>
#include <tuple>
#include <variant>
#include <vector>

namespace astar_planner {

using Point = std::array<double, 2>;  // x, y
using Pose = std::array<double, 3>;   // x, y, yaw
using Value = std::variant<bool, std::int64_t, double, std::string>;
using Values = std::map<std::string, Value>;
using Parameter = std::tuple<std::string, Value, std::string>;  // Name, value, description
using Log = std::function<void(bool is_warning, const std::string& text)>;

// Whatever Python raises. `kind` names Nav2's exception for it, or is empty if there is none.
struct Failure : std::runtime_error {
  Failure(std::string kind, const std::string& text) : runtime_error(text), kind(std::move(kind)) {}
  std::string kind;
};

struct CostmapView {
  const std::uint8_t* cells;
  std::size_t rows, cols;
  double resolution;
  Point origin;
};

struct Request {
  Pose start;
  std::vector<Pose> goals;
  std::vector<Point> outline, padded_outline;
  bool from_robot, record;
  std::function<bool()> cancelled;
};

struct Answer {
  std::vector<Pose> poses;
  std::vector<Point> expanded;  // Filled under `record`.
};

// Any thread may call any method, and calls take turns.
class EmbeddedPlanner {
 public:
  // `in_file` is the parameter block. `declared` is what an earlier instance left on the node.
  EmbeddedPlanner(const Values& in_file, const Values& declared, Log log);
  ~EmbeddedPlanner();

  std::vector<Parameter> parameters();
  void change(const Values& changes);
  // Copies what has changed. It never waits for Python, so call it under the costmap's mutex.
  void read(const CostmapView& costmap);
  // Plans on the costmap that was read last.
  Answer plan(const Request& request);
  // Logs the plans made since the last call. It alone does not wait for its turn.
  void report();

 private:
  struct State;
  std::mutex turn_;
  std::unique_ptr<State> state_;
};

}  // namespace astar_planner

"""Start the planner, a simulated robot and RViz. Give goals with "2D Goal Pose"."""

import numpy as np
import yaml
from ament_index_python.packages import get_package_share_path
from launch import LaunchDescription
from launch.actions import DeclareLaunchArgument, IncludeLaunchDescription, OpaqueFunction, Shutdown
from launch.conditions import IfCondition
from launch.launch_description_sources import PythonLaunchDescriptionSource
from launch.substitutions import LaunchConfiguration
from launch_ros.actions import Node
from launch_ros.descriptions import ParameterValue

from astar_planner import Costmap
from astar_planner.ros.launching import TF_REMAPPINGS, temporary_yaml
from astar_planner.ros.sim import WAREHOUSE, forklift

SHARE = get_package_share_path("astar_planner")
VIEW_PIXELS = (960, 620)


def view_of(map_file):
    """Our RViz view, with the camera framing this map."""
    costmap = Costmap.load(map_file)
    rows, cols = costmap.shape
    corners = np.array(costmap.to_world(np.array([0, cols, cols, 0]), np.array([0, 0, rows, rows])))
    x, y = corners.mean(axis=1).tolist()
    scale = float(min(VIEW_PIXELS / np.ptp(corners, axis=1)))
    view = yaml.safe_load((SHARE / "config" / "demo.rviz").read_bytes())
    view["Visualization Manager"]["Views"]["Current"].update(X=x, Y=y, Scale=scale)
    return temporary_yaml(view)


def prepare_rviz(context):
    """What can fail comes first, because launch abandons the processes started before an error."""
    get_package_share_path("rviz2")
    context.launch_configurations["view"] = view_of(context.launch_configurations["map"])


def choose_robot(context):
    """Fill in the arguments that the user left out."""
    arguments = context.launch_configurations
    if IfCondition(LaunchConfiguration("forklift")).evaluate(context):
        defaults = {"map": forklift.MAP, **forklift.PLANNER_PARAMETERS}
    else:
        defaults = {"map": WAREHOUSE}
    arguments.update({name: arguments.get(name) or str(value) for name, value in defaults.items()})


def start_robot(context):
    arguments = context.launch_configurations
    in_the_bays = arguments["map"] == str(forklift.MAP)
    texts = {name: arguments.get(name, "") for name in ("map", "footprint")}
    robot = Node(
        package="astar_planner",
        executable="astar_sim_robot",
        namespace=LaunchConfiguration("namespace"),
        parameters=[
            {
                **(forklift.ROBOT_PARAMETERS if in_the_bays else {}),
                **{name: ParameterValue(text, value_type=str) for name, text in texts.items()},
                "use_sim_time": LaunchConfiguration("use_sim_time"),
                "publish_clock": LaunchConfiguration("publish_clock"),
            }
        ],
        remappings=TF_REMAPPINGS,
        output="screen",
        on_exit=Shutdown(),
    )
    return [robot]


def generate_launch_description():
    # This also declares params_file, namespace, use_sim_time and the planner's parameters.
    planner = IncludeLaunchDescription(
        PythonLaunchDescriptionSource(str(SHARE / "launch" / "planner.launch.py"))
    )
    with_rviz = IfCondition(LaunchConfiguration("rviz"))
    rviz = Node(
        package="rviz2",
        executable="rviz2",
        namespace=LaunchConfiguration("namespace"),
        arguments=["--display-config", LaunchConfiguration("view")],
        parameters=[{"use_sim_time": LaunchConfiguration("use_sim_time")}],
        remappings=TF_REMAPPINGS,
        condition=with_rviz,
    )
    return LaunchDescription(
        [
            DeclareLaunchArgument(
                "map", default_value="", description="Map YAML or Moving AI file, instead of ours"
            ),
            DeclareLaunchArgument(
                "forklift", default_value="false", description="Drive a forklift by loading bays"
            ),
            OpaqueFunction(function=choose_robot),
            DeclareLaunchArgument("rviz", default_value="true", description="Open RViz"),
            OpaqueFunction(function=prepare_rviz, condition=with_rviz),
            planner,
            DeclareLaunchArgument(
                "publish_clock",
                default_value=LaunchConfiguration("use_sim_time"),
                description="Let the robot publish /clock; false if something else does",
            ),
            OpaqueFunction(function=start_robot),
            rviz,
        ]
    )

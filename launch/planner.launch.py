"""Start the planner alone. Any of its parameters can be given as an argument."""

from launch import LaunchDescription
from launch.actions import DeclareLaunchArgument, GroupAction, OpaqueFunction
from launch.substitutions import LaunchConfiguration, PathJoinSubstitution
from launch_ros.actions import Node
from launch_ros.descriptions import ParameterFile
from launch_ros.substitutions import FindPackageShare

from astar_planner.ros import launching


def start_planner(context):
    arguments = context.launch_configurations
    parameters = launching.in_any_namespace(launching.read_parameters(arguments["params_file"]))
    file = launching.temporary_yaml(launching.with_arguments(parameters, arguments))
    planner = Node(
        package="astar_planner",
        executable="astar_planner_node",
        namespace=LaunchConfiguration("namespace"),
        parameters=[
            ParameterFile(file, allow_substs=True),
            {"use_sim_time": LaunchConfiguration("use_sim_time")},
        ],
        remappings=launching.TF_REMAPPINGS,
        respawn=LaunchConfiguration("use_respawn"),
        respawn_delay=2.0,
        output="screen",
    )
    return [planner]


def generate_launch_description():
    defaults = PathJoinSubstitution([FindPackageShare("astar_planner"), "config", "planner.yaml"])
    arguments = [
        ("params_file", defaults, "The planner's parameters"),
        ("namespace", "", "Namespace of every topic, TF included"),
        ("use_sim_time", "false", "Take the time from /clock"),
        ("use_respawn", "false", "Restart the planner if it exits"),
    ]
    parameters = [
        DeclareLaunchArgument(
            option.name, default_value="", description=f"{option.help}. Overrides params_file"
        )
        for option in launching.OPTIONS
    ]
    return LaunchDescription(
        [
            *(
                DeclareLaunchArgument(name, default_value=default, description=description)
                for name, default, description in arguments
            ),
            # In a group, so that these common names stay free in a launch file that includes us.
            GroupAction([*parameters, OpaqueFunction(function=start_planner)]),
        ]
    )

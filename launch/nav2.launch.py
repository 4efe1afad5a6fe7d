"""Start a Nav2 bring-up with astar_planner as its GridBased planner.

It swaps that plugin in a copy of the parameter file, and changes nothing else. Arguments other
than `bringup` are those of the bring-up itself.
"""

from pathlib import Path

from ament_index_python import get_package_share_path, has_resource
from launch import LaunchDescription
from launch.actions import DeclareLaunchArgument, IncludeLaunchDescription, OpaqueFunction
from launch.launch_description_sources import AnyLaunchDescriptionSource
from launch.logging import get_logger

from astar_planner.nav2.swap import stranded_settings, swapped
from astar_planner.ros.launching import read_parameters, temporary_yaml


def find_bringup(name):
    path = Path(name).expanduser()
    if "/" not in name:
        path = get_package_share_path("nav2_bringup") / "launch" / name
    if not path.is_file():
        known = ", ".join(sorted(each.name for each in path.parent.glob("*launch.*")))
        raise ValueError(f"bringup: there is no {path}; that folder has: {known or 'none'}")
    return AnyLaunchDescriptionSource(str(path))


def start_nav2(context):
    settings = context.launch_configurations
    bringup = find_bringup(settings["bringup"])
    # Humble and Jazzy ignore a namespace unless this is set too.
    settings.setdefault("use_namespace", "true" if settings.get("namespace") else "false")
    # Resolve the bring-up's defaults now, to learn which parameter file it would use.
    declared = [
        entity
        for entity in bringup.get_launch_description(context).entities
        if isinstance(entity, DeclareLaunchArgument)
    ]
    for argument in declared:
        argument.visit(context)
    arguments = {argument.name: settings[argument.name] for argument in declared}

    if "params_file" not in settings:
        raise ValueError(f"{settings['bringup']} has no params_file in which to swap the planner")
    parameters = read_parameters(settings["params_file"])
    if message := stranded_settings(parameters):
        get_logger("astar_planner").warning(message)
    arguments["params_file"] = temporary_yaml(swapped(parameters))
    if not has_resource("nav2_core__pluginlib__plugin", "astar_planner"):
        raise ValueError("astar_planner was built without its Nav2 plugin: run colcon build again")
    return [IncludeLaunchDescription(bringup, launch_arguments=arguments.items())]


def generate_launch_description():
    return LaunchDescription(
        [
            DeclareLaunchArgument(
                "bringup",
                default_value="bringup_launch.py",
                description="A launch file of nav2_bringup, or the path of your own. "
                "Its arguments (map, params_file, namespace, use_sim_time ...) are passed on",
            ),
            OpaqueFunction(function=start_nav2),
        ]
    )

"""Start a Nav2 bring-up in which astar_planner answers in planner_server's place.

planner_server still runs, because it hosts the global costmap, but its actions and is_path_valid
move under its own name and ours take theirs. So every behaviour tree and client works unchanged.
Arguments other than `bringup` are those of the bring-up itself.
"""

from pathlib import Path

from ament_index_python.packages import get_package_share_path
from launch import LaunchDescription
from launch.actions import (
    DeclareLaunchArgument,
    GroupAction,
    IncludeLaunchDescription,
    OpaqueFunction,
)
from launch.launch_description_sources import AnyLaunchDescriptionSource
from launch_ros.actions import SetRemap

from astar_planner.ros import launching

SHARE = get_package_share_path("astar_planner")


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

    ours = launching.read_parameters(SHARE / "config" / "nav2.yaml")
    users = {}
    if "params_file" in settings:
        users = launching.read_parameters(settings["params_file"])
        arguments["params_file"] = launching.temporary_yaml(launching.for_nav2(users, ours))
    return [
        *(SetRemap(f"planner_server:{name}", f"~/{name}") for name in launching.PLANNER_INTERFACES),
        IncludeLaunchDescription(bringup, launch_arguments=arguments.items()),
        # This comes last because a simulation may only set use_sim_time as it runs.
        OpaqueFunction(function=start_planner, args=[launching.for_planner(users, ours)]),
    ]


def start_planner(context, parameters):
    namespace = context.launch_configurations.get("namespace", "").strip("/")
    planner = IncludeLaunchDescription(
        AnyLaunchDescriptionSource(str(SHARE / "launch" / "planner.launch.py")),
        launch_arguments=[
            ("params_file", launching.temporary_yaml(parameters)),
            # Absolute, in case a parent launch file has pushed the same namespace.
            ("namespace", f"/{namespace}" if namespace else ""),
        ],
    )
    remappings = [SetRemap(f"~/{name}", name) for name in launching.PLANNER_INTERFACES]
    return [GroupAction([*remappings, planner])]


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

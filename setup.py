"""Build and install astar_planner, under pip or colcon."""

from pathlib import Path
from xml.etree import ElementTree

from setuptools import Extension, find_packages, setup
from setuptools.command.build_ext import build_ext

PACKAGE = "astar_planner"
MANIFEST = ElementTree.parse("package.xml")
DIRECTIVES = {
    "language_level": 3,
    "boundscheck": False,
    "wraparound": False,
    "cdivision": True,
    "initializedcheck": False,
}
ROS_WHEELS = [
    "ros-jazzy-rclpy[fastrtps]==7.1.6",
    "ros-jazzy-diagnostic-msgs==5.3.6",
    "ros-jazzy-nav-msgs==5.3.6",
    "ros-jazzy-sensor-msgs==5.3.6",
    "ros-jazzy-std-srvs==5.3.6",
    "ros-jazzy-visualization-msgs==5.3.6",
]


class CythonBuild(build_ext):
    """Translate to C only when building, so that reading the metadata needs no Cython."""

    def build_extension(self, extension):
        try:
            from Cython import __version__ as version
            from Cython.Build import cythonize
        except ImportError:
            version = "none"
        if version == "none" or version.startswith("0."):
            raise SystemExit(
                f'{PACKAGE} needs Cython 3 or newer, found {version}. Run: pip install "cython>=3"'
            )
        (translated,) = cythonize(
            extension, build_dir=self.build_temp, compiler_directives=DIRECTIVES
        )
        extension.sources = translated.sources
        super().build_extension(extension)


def compiled_modules():
    """Every module whose first line is a Cython directive."""
    return [
        Extension(".".join(path.with_suffix("").parts), [str(path)], extra_compile_args=["-O3"])
        for path in sorted(Path(PACKAGE).rglob("*.py"))
        if path.read_bytes().startswith(b"# cython:")
    ]


def shared_files(*folders):
    """The folders' files, each bound for the same place under share/."""
    return [
        (f"share/{PACKAGE}/{path.parent}", [str(path)])
        for folder in folders
        for path in sorted(Path(folder).rglob("*"))
        if path.is_file() and "__pycache__" not in path.parts
    ]


setup(
    name=PACKAGE,
    version=MANIFEST.findtext("version"),
    description=MANIFEST.findtext("description"),
    maintainer=MANIFEST.findtext("maintainer"),
    maintainer_email=MANIFEST.find("maintainer").get("email"),
    license=MANIFEST.findtext("license"),
    python_requires=">=3.10",
    packages=find_packages(include=[PACKAGE, f"{PACKAGE}.*"]),
    include_package_data=True,
    ext_modules=compiled_modules(),
    cmdclass={"build_ext": CythonBuild},
    data_files=[
        ("share/ament_index/resource_index/packages", [f"resource/{PACKAGE}"]),
        (f"share/{PACKAGE}", ["package.xml"]),
        *shared_files("launch", "config"),
    ],
    install_requires=["numpy>=1.21", "opencv-python-headless>=4.5", "Pillow>=9", "PyYAML>=5.4"],
    extras_require={"ros": ROS_WHEELS, "test": ["pytest>=7,<9.1", "scipy"]},
    entry_points={
        "console_scripts": [
            "astar-planner = astar_planner.cli:main",
            "astar_planner_node = astar_planner.ros.main:main",
            "astar_sim_robot = astar_planner.ros.sim.robot:main",
        ]
    },
    zip_safe=False,
)

"""Check that this environment's astar_planner has every file that the checkout would give it."""

import subprocess
import sys
from pathlib import Path

import astar_planner

ROOT = Path(__file__).resolve().parents[1]
PREFIX = Path(sys.prefix)
DESTINATIONS = {
    "astar_planner": Path(astar_planner.__file__).parents[1],
    "launch": PREFIX / "share/astar_planner",
    "config": PREFIX / "share/astar_planner",
}

assert DESTINATIONS["astar_planner"].is_relative_to(PREFIX), "the checkout hides the install"
tracked = subprocess.check_output(["git", "ls-files", *DESTINATIONS], cwd=ROOT, text=True)
expected = [DESTINATIONS[name.split("/")[0]] / name for name in tracked.splitlines()]
for script in (ROOT / "resource/libexec").iterdir():
    expected += [PREFIX / "bin" / script.name, PREFIX / "lib/astar_planner" / script.name]
missing = [str(path) for path in expected if path.suffix != ".pxd" and not path.exists()]
assert not missing, f"not installed: {missing}"
subprocess.run([PREFIX / "lib/astar_planner/astar-planner", "--help"], check=True)

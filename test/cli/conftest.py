import json
import shlex
from pathlib import Path

import numpy as np
import pytest
from PIL import Image

from astar_planner.cli import main


def save_map(name, pixels):
    Image.fromarray(pixels[::-1]).save(f"{name}.png")
    Path(f"{name}.yaml").write_text(
        f"image: {name}.png\nresolution: 0.1\norigin: [-3, -2, 0]\n"
        "negate: 0\noccupied_thresh: 0.65\nfree_thresh: 0.196\n"
    )


@pytest.fixture
def run(tmp_path, monkeypatch, capsys):
    """Run a command line in a folder of maps; return its output, or its message on failure."""
    monkeypatch.chdir(tmp_path)
    room, gap = np.full((2, 40, 60), 254, np.uint8)
    room[:28, 30] = gap[28:, 30] = 0
    save_map("room", room)
    save_map("gap", gap)
    Path("grid.map").write_text("type octile\nheight 3\nwidth 5\nmap\n.....\n.@@@.\n.....\n")

    def run(line, code=0):
        try:
            ended = main(shlex.split(line))
        except SystemExit as stop:
            ended = stop.code
        out, err = capsys.readouterr()
        assert ended == code, err
        if code:
            (message,) = [each for each in err.splitlines() if not each.startswith("[")]
            if out and "--json" in line:
                return json.loads(out)
            assert out == ""
            return message
        return json.loads(out) if "--json" in line else out

    return run

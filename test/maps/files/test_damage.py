"""Damaged files, and files that load but mislead."""

import io
import warnings

import numpy as np
import pytest
from PIL import Image

from astar_planner import Costmap, MapError, MapWarning

YAML = """image: map.img
resolution: 0.05
origin: [0, 0, 0]
negate: 0
occupied_thresh: 0.65
free_thresh: 0.196
"""


def encoded(kind, mode="L", greys=(0, 205, 254)):
    file = io.BytesIO()
    Image.fromarray(np.resize(np.uint8(greys), (9, 8))).convert(mode).save(file, kind)
    return file.getvalue()


def load(folder, text=YAML, image=None):
    (folder / "map.yaml").write_bytes(text.encode() if isinstance(text, str) else text)
    (folder / "map.img").write_bytes(image or encoded("PNG"))
    return Costmap.load(folder / "map.yaml")


def damaged(data, rng):
    data = bytearray(data)
    for place in rng.integers(min(len(data), 140), size=rng.integers(1, 4)):
        data[place] = rng.choice([0, 2, 127, 255, rng.integers(256)])
    return bytes(data)


@pytest.mark.filterwarnings("ignore")
@pytest.mark.parametrize(
    ("kind", "mode"), [("TIFF", "L"), ("TIFF", "RGB"), ("PNG", "L"), ("PNG", "P"), ("PPM", "L")]
)
def test_a_damaged_image_loads_or_raises_map_error(tmp_path, kind, mode):
    rng, image, refused = np.random.default_rng(0), encoded(kind, mode), 0
    for _ in range(100):
        try:
            load(tmp_path, image=damaged(image, rng))
        except MapError as error:
            assert "map.img" in str(error)
            refused += 1
    assert refused > 10


@pytest.mark.parametrize("name", [r"\U99999999", r"\U00110000", r"\ud800", r"~\0/a", r"a\0"])
def test_an_impossible_image_name(tmp_path, name):
    with pytest.raises(MapError) as caught:
        load(tmp_path, YAML.replace("map.img", f'"{name}"'))
    assert str(caught.value).isprintable()


def test_an_impossible_file_name():
    with pytest.raises(MapError, match="not a file name"):
        Costmap.load("map\0.yaml")


def test_nested_aliases_are_not_expanded(tmp_path):
    lines = [f"k{n + 1}: &k{n + 1} [*k{n}, *k{n}]\n" for n in range(60)]
    text = f"{YAML}k0: &k0 0\n{''.join(lines)}? *k60\n: 1\nk60: [*k59, *k59]\n"
    assert load(tmp_path, text).shape == (9, 8)


def test_grey_205_that_reads_as_free_warns_once(tmp_path):
    with warnings.catch_warnings(record=True) as caught:
        warnings.simplefilter("default", MapWarning)
        for _ in range(2):
            costmap = load(tmp_path, YAML.replace("0.196", "0.25"))
    (warning,) = caught
    assert "map.yaml: grey 205" in str(warning.message) and "0.196" in str(warning.message)
    assert 255 not in costmap.costs


@pytest.mark.filterwarnings("error")
def test_no_warning_if_grey_205_is_unknown_or_absent(tmp_path):
    assert 255 in load(tmp_path).costs
    assert 255 not in load(tmp_path, YAML.replace("0.196", "0.25"), encoded("PNG", greys=[0])).costs

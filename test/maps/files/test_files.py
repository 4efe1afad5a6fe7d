import io
import struct
import zlib

import numpy as np
import pytest
from PIL import Image

from astar_planner.errors import MapError
from astar_planner.maps import Costmap, image_path

YAML = """\
image: map.img
resolution: 0.05
origin: [-1.5, 2, 0]
negate: 0
occupied_thresh: 0.65
free_thresh: 0.196
"""
PGM = b"P5\n3 2\n255\n" + bytes([0, 205, 254, 254, 254, 0])
COSTS = [[0, 0, 254], [254, 255, 0]]
MOVING_AI = "type octile\nheight 2\nwidth 4\nmap\n.GS@\nOTW.\n"


@pytest.fixture
def load(tmp_path):
    def load(text=YAML, image=PGM, name="map.yaml", **options):
        (tmp_path / "map.img").write_bytes(image)
        (tmp_path / name).write_bytes(text if isinstance(text, bytes) else text.encode())
        return Costmap.load(tmp_path / name, **options)

    return load


def png(samples, depth, colour_type, size=None, **chunks):
    """A PNG of one row, written by hand because Pillow cannot save most depths."""
    bits = "".join(f"{sample:0{depth}b}" for sample in samples)
    row = np.packbits([int(bit) for bit in bits]).tobytes()
    size = size or (len(samples) // {0: 1, 2: 3, 3: 1, 4: 2, 6: 4}[colour_type], 1)
    header = struct.pack(">IIBBBBB", *size, depth, colour_type, 0, 0, 0)
    data = b"\x89PNG\r\n\x1a\n"
    chunks = dict(IHDR=header, **chunks, IDAT=zlib.compress(b"\0" + row), IEND=b"")
    for name, body in chunks.items():
        chunk = name.encode() + body
        data += struct.pack(">I", len(body)) + chunk + struct.pack(">I", zlib.crc32(chunk))
    return data


def saved(image, kind):
    file = io.BytesIO()
    image.save(file, kind)
    return file.getvalue()


@pytest.mark.parametrize(
    "text",
    [
        YAML,
        "\ufeff" + YAML,
        YAML.encode("utf-16"),
        YAML.replace("\n", "\r\n"),
        YAML.replace(": ", ":\t"),
        YAML.replace("negate: 0", "negate: false"),
        YAML.replace("0.05", "5e-2"),
        YAML.replace("0.05", '"0.05"  # m'),
        YAML.replace("2, 0]", "2, -nan]"),
        YAML.replace("2, 0]", "2, .NaN]"),
        YAML.replace("[-1.5, 2, 0]", "\n- -1.5\n- 2\n- 0"),
        YAML.replace("map.img", "/home/someone/maps/map.img"),
        YAML.replace("map.img", r"C:\maps\map.img"),
        YAML + "mode: Trinary\nnegate: 0\nbuilding: {floor: 3}",
    ],
)
def test_yaml_as_people_save_it(load, text):
    costmap = load(text)
    assert costmap.costs.tolist() == COSTS
    assert (costmap.resolution, costmap.origin) == (0.05, (-1.5, 2, 0))


def test_origin_keeps_its_yaw(load):
    assert load(YAML.replace("2, 0]", "2, 3.14]")).origin == (-1.5, 2, 3.14)


def test_the_named_image_comes_before_the_one_beside_the_yaml(load, tmp_path):
    (tmp_path / "images").mkdir()
    (tmp_path / "images/map.img").write_bytes(b"P2 1 1 255 0")
    assert load(YAML.replace("map.img", "images/map.img")).shape == (1, 1)
    assert image_path(tmp_path / "map.yaml") == tmp_path / "images/map.img"


@pytest.mark.parametrize(
    "image",
    [
        b"P5\n# saved by an editor\n3 1\n255\n\x00\x88\xff",
        b"P5 3 1 15 \x00\x08\x0f",
        b"P5\n3 1\n65535\n\x00\xff\x88\x00\xff\x00",
        b"P2\r\n3 1 # size\r\n255\r\n0 136 # row\r\n255\r\n",
        b"P2\n3 1\n1000\n10 500 990",
        png([0, 2, 3], 2, 0),
        png([0, 8, 15], 4, 0),
        png([0, 136, 255], 8, 0),
        png([300, 35000, 65535], 16, 0),
        png([0, 0, 255, 0, 255, 0, 255, 255, 0], 8, 2),
        png([300] * 3 + [35000] * 3 + [65535] * 3, 16, 2),
        png([2, 1, 0], 2, 3, PLTE=bytes([255] * 3 + [136] * 3 + [0] * 3)),
        png([2, 1, 0], 8, 3, PLTE=bytes([255] * 6 + [0] * 3), tRNS=b"\xff\xfe"),
        png([0, 255, 255, 254, 255, 255], 8, 4),
        png([0, 65535, 0, 0, 65535, 65535], 16, 4),
        png([0, 0, 0, 255, 0, 0, 0, 0, 255, 255, 255, 255], 8, 6),
        png([0, 14, 15], 4, 0, tRNS=b"\x00\x0e"),
        png([0, 254, 255], 8, 0, tRNS=b"\x00\xfe"),
        png([0, 1, 65535], 16, 0, tRNS=b"\x00\x01"),
        saved(Image.fromarray(np.uint8([[0, 136, 255]])), "BMP"),
    ],
    ids=range(20),
)
def test_each_kind_of_image_gives_wall_unknown_free(load, image):
    assert load(image=image).costs.tolist() == [[254, 255, 0]]


def test_one_bit_image_and_negate(load):
    assert load(image=png([0, 1], 1, 0)).costs.tolist() == [[254, 0]]
    negated = YAML.replace("negate: 0", "negate: 1")
    assert load(negated, png([0, 1], 1, 0)).costs.tolist() == [[0, 254]]


def test_a_large_image_is_joined_from_its_strips_the_right_way_up(load):
    walls = np.random.default_rng(0).random((1100, 1000)) < 0.5
    costs = load(image=saved(Image.fromarray(~walls), "PNG")).costs
    np.testing.assert_array_equal(costs[::-1], 254 * walls)


def test_thresholds_include_their_ends(load):
    text = YAML.replace("0.196", "0").replace("0.65", "1")
    assert load(text, png([0, 1, 254, 255], 8, 0)).costs.tolist() == [[254, 255, 255, 0]]


def test_scale_mode_grades_up_to_the_wall_threshold(load):
    text = YAML.replace("0.196", "0").replace("0.65", "1") + "mode: scale"
    image = png([255, 255, 204, 255, 77, 255, 0, 0], 8, 4)  # 0%, 20%, 70%, transparent
    assert load(text, image).costs.tolist() == [[0, 78, 254, 255]]
    assert load(text, image, occupied_threshold=100).costs.tolist() == [[0, 50, 177, 255]]


def test_raw_mode_ignores_negate_and_alpha(load):
    text = YAML.replace("negate: 0", "negate: 1") + "mode: RAW"
    image = png([0, 0, 20, 255, 100, 255, 101, 255], 8, 4)
    assert load(text, image).costs.tolist() == [[0, 78, 254, 255]]


@pytest.mark.parametrize("line", YAML.splitlines())
def test_a_missing_key_is_named(load, line):
    with pytest.raises(MapError, match=f"map.yaml: {line.split(':')[0]} is missing"):
        load(YAML.replace(line, ""))


@pytest.mark.parametrize(
    ("old", "new", "message"),
    [
        ("0.05", "0", "resolution must be a number from"),
        ("0.05", "0,05", "resolution must be a number such as 0.05, not '0,05'"),
        ("0.05", "", "resolution is empty"),
        ("-1.5, ", "", "origin must be a list of three"),
        ("[-1.5, 2, 0]", "123", "origin must be a list of three"),
        ("-1.5", "nan", "origin must be x, y and yaw"),
        ("0.65", "65", "occupied_thresh must be a number from 0 to 1"),
        ("negate: 0", "negate: maybe", "negate must be"),
        ("negate: 0", "negate: 0\nnegate: 1", "negate has a second value on line 5"),
        ("negate: 0", "negate: 0\nmode: [0,0,10]", "mode must be a single value"),
        ("negate: 0", "negate: 0\nmode: binary", "mode must be one of trinary, scale, raw"),
        ("map.img", "other.pgm", "image .*other.pgm is not a file"),
        ("0]", "0", "expected .* line 4"),
        (YAML, "", "expected a map_server YAML"),
        (YAML, "\0", "expected a map_server YAML"),
    ],
)
def test_a_bad_field_is_named(load, old, new, message):
    with pytest.raises(MapError, match=f"map.yaml: {message}"):
        load(YAML.replace(old, new))


@pytest.mark.parametrize(
    ("image", "message"),
    [
        (PGM[:-1], "truncated"),
        (b"P2 2 2 255 0 0 0", "truncated"),
        (b"P2 1 1 255  ", "truncated"),
        (b"P2 1 1 255 x", "whole numbers"),
        (b"P2 1 1 15 16", "above its maximum"),
        (png(list(range(256)), 8, 0)[:-100], "truncated"),
        (b"", "empty, damaged"),
        (b"P5 0 1 255 ", "from 1 to 200,000,000 cells"),
        (b"P5 99999 99999 255 ", "200,000,000 cells, not 99999 x 99999"),
        (png([0], 8, 0, size=(20_000, 10_001)), "200,000,000 cells, not 20000 x 10001"),
    ],
    ids=range(10),
)
def test_a_bad_image_is_named(load, image, message):
    limit = Image.MAX_IMAGE_PIXELS
    with pytest.raises(MapError, match=f"map.yaml: image .*map.img.*{message}"):
        load(image=image)
    assert limit == Image.MAX_IMAGE_PIXELS


def test_an_unreadable_file_is_named(tmp_path):
    with pytest.raises(MapError, match=r"absent\.yaml: No such file"):
        Costmap.load(tmp_path / "absent.yaml")
    with pytest.raises(MapError, match="Is a directory"):
        Costmap.load(tmp_path)


@pytest.mark.parametrize(
    "text",
    [MOVING_AI, "\ufeff" + MOVING_AI.replace("\n", " \r\n\r\n"), MOVING_AI.strip()],
)
def test_moving_ai(load, text):
    costmap = load(text, name="arena.map")
    assert costmap.costs.tolist() == [[254, 254, 254, 0], [0, 0, 0, 254]]
    assert (costmap.resolution, costmap.origin) == (1, (0, 0, 0))


@pytest.mark.parametrize(
    ("old", "new", "message"),
    [
        ("height 2", "height 3", "height is 3, but there are 2 rows"),
        ("height 2", "height 1", "height is 1, but line 6"),
        ("height 2", "height 99999999", "200,000,000 cells"),
        ("height 2", "height two", "height must be a whole number"),
        ("width 4\n", "", "width is missing"),
        ("OTW.", "OTW", "width is 4, but line 6 has 3 cells"),
        ("OTW.", "OT#.", "line 6 has the cell '#'"),
        ("map\n", "", "the line 'map'"),
    ],
)
def test_a_bad_moving_ai_map_is_named(load, old, new, message):
    with pytest.raises(MapError, match=f"arena.map: .*{message}"):
        load(MOVING_AI.replace(old, new), name="arena.map")


def test_published_maps_load(shared):
    files = [*shared.glob("maps/ros/*/*.yaml"), *shared.glob("maps/movingai/*.map")]
    assert files
    for file in files:
        if "mode: [" in file.read_text():
            with pytest.raises(MapError, match="mode"):
                Costmap.load(file)
        else:
            assert len(np.unique(Costmap.load(file).costs[::3, ::3])) > 1, file

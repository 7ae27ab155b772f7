import json

import pytest

from workbench.core.errors import WorkbenchError
from workbench.io.schemes import (
    bundled_schemes,
    load_scheme,
    save_scheme,
    scheme_from_dict,
    scheme_to_dict,
)


@pytest.mark.parametrize("name", bundled_schemes())
def test_round_trips(tmp_path, name):
    scheme = load_scheme(name)
    save_scheme(scheme, tmp_path / "s.toml")
    assert load_scheme(tmp_path / "s.toml") == scheme
    assert scheme_from_dict(json.loads(json.dumps(scheme_to_dict(scheme)))) == scheme


def test_a_typed_scheme_may_refer_to_points_by_name(tmp_path):
    text = 'points = ["a", "b", "c"]\r\nanchors = [["c"], [0]]\r\nauthor = "me"\r\nface = false'
    (tmp_path / "fish.toml").write_text(text, encoding="utf-8-sig", newline="")
    scheme = load_scheme(tmp_path / "fish.toml")
    assert (scheme.name, scheme.anchors, scheme.face) == ("fish", ((2,), (0,)), False)


@pytest.mark.parametrize(
    ("text", "message"),
    [
        ("points = 3\nouter = [0,\nface = true", "line 3"),
        ("name = 'a'", "points must be a count or a list of names"),
        ("points = 1000000000", "at most 2000 points"),
        ("points = ['a', 'a']", "two points are named 'a'"),
        ("points = 3\nanchors = [0, 1]", "each group of anchors must be a list"),
        ("points = 3\nanchors = [[0]]", "anchors must be two lists"),
        ("points = 3\nanchors = [[0], [3]]", "anchors names point 3"),
        ("points = 3\nmirror = [1, 2, 0]", "mirror pairs point 0 with 1"),
        ("points = 3\nmiror = [1, 0, 2]", "did you mean 'mirror'"),
        ("points = 3\nslidng = [1]", "did you mean 'sliding'"),
        ("points = 3\n[measure]\na = { distance = [0, 1] }", "did you mean 'measures'"),
        ("points = 3\nface = 'no'", "face must be true or false"),
        ("points = 3\n[contours]\njaw = [0, 1.5]", "contour 'jaw' lists '1.5'"),
        ("points = 3\n[contours]\nmirror = [1, 0, 2]", "mirror must stand above"),
        ("version = 99\npoints = 3", "update the program"),
        pytest.param("points = " + "[" * 5000, "nested too deeply", id="nesting"),
    ],
)
def test_a_faulty_file_names_the_fault(tmp_path, text, message):
    (tmp_path / "s.toml").write_text(text)
    with pytest.raises(WorkbenchError, match=rf"s\.toml: .*{message}"):
        load_scheme(tmp_path / "s.toml")


def test_an_unknown_name_lists_the_bundled_ones():
    with pytest.raises(WorkbenchError, match="ibug68"):
        load_scheme("ibug69")

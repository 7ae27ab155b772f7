"""Files as other programs write them. `tests/cases/cases.toml` says what each must give."""

import shutil
import tomllib
from pathlib import Path

import pytest

import workbench

FOLDER = Path(__file__).parent.parent / "cases"
CASES = tomllib.loads((FOLDER / "cases.toml").read_text(encoding="utf-8"))


@pytest.mark.parametrize("name", CASES)
def test_case(name, run, tmp_path):
    case = CASES[name]
    shutil.copytree(FOLDER / name, tmp_path, dirs_exist_ok=True)
    status, said = run(case["command"])
    assert case.get("says", "") in said
    if "or_says" in case:
        assert (status, case["or_says"] in said, (tmp_path / "out.csv").exists()) == (
            1,
            True,
            False,
        )
        return
    assert status == (1 if "says" in case else 0), said
    assert (tmp_path / case.get("writes", "out.csv")).exists()
    if "faces" in case:
        faces = [face for _, face in workbench.read_labels(tmp_path / "out.csv").faces()]
        assert len(faces) == case["faces"]
        assert len(faces[0].points) == case.get("points", 68)
        assert faces[0].points[0] == pytest.approx(case["first"], abs=case.get("within", 0.06))
        assert faces[0].hidden.sum() == case.get("hidden", 0)

import json
import zipfile

import numpy as np
import pytest

from workbench.core.errors import WorkbenchError
from workbench.io.files import bundled_folder
from workbench.io.models import files as models
from workbench.io.models.files import bundled_models, load_model, save_model

FOLDER = bundled_folder("resources") / "models"


def rewritten(target, change):
    with np.load(FOLDER / "ibug68.npz") as stored:
        arrays = dict(stored)
    header = json.loads(arrays["header"].tobytes())
    change(header, arrays)
    np.savez(target, **{**arrays, "header": np.frombuffer(json.dumps(header).encode(), np.uint8)})
    return target


@pytest.mark.parametrize(
    ("name", "points", "terms"),
    [("ibug68", 68, "research"), ("open68", 68, "CC BY"), ("frl189", 189, "CC BY")],
)
def test_bundled_models_are_small_and_carry_their_terms(name, points, terms):
    model = load_model(name)

    assert name in bundled_models()
    assert (FOLDER / f"{name}.npz").stat().st_size <= 25_000_000
    assert (model.scheme.size, len(model.methods)) == (points, 7)
    assert sum(path.stat().st_size for path in FOLDER.glob("*.npz")) < 45_000_000
    assert name == "ibug68" or "research only" not in model.info.terms.lower()
    assert terms in model.info.terms
    assert model.info.credits


def test_saving_a_loaded_model_changes_nothing(model, portrait, tmp_path):
    save_model(model, tmp_path / "copy.npz")
    copy, eyes = load_model(tmp_path / "copy.npz"), [(203, 101), (246, 103)]

    assert (copy.info, copy.scheme) == (model.info, model.scheme)
    for method in model.methods:
        before, after = (each.fit(portrait, eyes, method=method) for each in (model, copy))
        assert np.array_equal(before.points, after.points)


@pytest.mark.parametrize("seed", range(8))
def test_a_damaged_model_is_refused_by_name(tmp_path, seed):
    rng, content = np.random.default_rng(seed), bytearray((FOLDER / "ibug68.npz").read_bytes())
    place = int(rng.integers(len(content) - 500))
    content[place:] = b"" if seed % 2 else rng.bytes(500) + content[place + 500 :]
    (tmp_path / "hurt.npz").write_bytes(content)

    with pytest.raises(WorkbenchError, match=r"hurt\.npz"):
        load_model(tmp_path / "hurt.npz")


@pytest.mark.parametrize(
    ("change", "message"),
    [
        (lambda header, arrays: header.update(version=99), "newer version"),
        (lambda header, arrays: arrays.pop("a3"), "damaged"),
        (lambda header, arrays: arrays.update(a0=arrays["a0"][:5]), "damaged"),
        (lambda header, arrays: arrays.update(a0=arrays["a0"] * np.nan), "not numbers"),
        (lambda header, arrays: arrays.update(a0=np.array([print], object)), "pickled"),
    ],
)
def test_a_model_that_cannot_be_right_is_refused(tmp_path, change, message):
    with pytest.raises(WorkbenchError, match=rf"odd\.npz: .*{message}"):
        load_model(rewritten(tmp_path / "odd.npz", change))


def test_the_unpacked_size_is_limited(tmp_path, monkeypatch):
    monkeypatch.setattr(models, "MAX_MODEL_BYTES", 1_000_000)
    with zipfile.ZipFile(tmp_path / "big.npz", "w", zipfile.ZIP_DEFLATED) as archive:
        archive.writestr("header.npy", bytes(2_000_000))

    with pytest.raises(WorkbenchError, match="limit of 1 MB"):
        load_model(tmp_path / "big.npz")


def test_an_unknown_name_lists_the_bundled_models():
    with pytest.raises(WorkbenchError, match="ibug68, frl189"):
        load_model("ibug86")

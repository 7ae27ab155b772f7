"""The scripts that train the bundled networks, for a moment each, on drawn faces."""

from pathlib import Path

import numpy as np
import pytest

torch = pytest.importorskip("torch", reason="training the networks needs the `networks` extra")

import workbench  # noqa: E402
from benchmarks.bundle.networks import finder, response  # noqa: E402
from benchmarks.bundle.networks.descent import prepared, save  # noqa: E402
from benchmarks.bundle.networks.folder import MIXES, REPEATS, TEST_FACES, Source  # noqa: E402
from benchmarks.bundle.networks.hourglass import Hourglass  # noqa: E402
from benchmarks.bundle.networks.layout import Photo, source_of  # noqa: E402
from benchmarks.bundle.networks.repeats import find_repeats  # noqa: E402
from benchmarks.bundle.networks.weights import read_hourglass, read_networks  # noqa: E402
from workbench.io.files import bundled_folder  # noqa: E402


@pytest.fixture(scope="module")
def folder(tmp_path_factory, model):
    torch.set_num_threads(1)
    folder, photos = tmp_path_factory.mktemp("networks"), []
    for path in sorted((bundled_folder("sample_data") / "synthetic").rglob("*.jpg")):
        (fit,) = workbench.find_faces(workbench.read_image(path), model)
        photos.append(Photo.labelled(Path(path), str(len(photos)), fit.points))
    faces = source_of(photos)
    for name in (*MIXES["open68"][0], "300w", "300w-lp", "open-scenes", "scenes"):
        faces.write(folder, name)
    source_of(photos[:12]).write(folder, TEST_FACES)
    (folder / REPEATS).write_text("")
    return folder


def test_repeats_of_test_photos_are_listed(folder):
    assert find_repeats(folder) == {str(number) for number in range(12)}


def test_the_scripts_give_networks_that_the_core_runs_as_pytorch_does(folder):
    finder.train(folder, None, minutes=0.01, batch=2, rate=0.01)
    response.train(folder, "open68", "small", None, minutes=0.01, batch=4, rate=0.01)
    small = folder / "open68-small.npz"
    save(prepared(Hourglass("large", 68), small), folder / "open68-large.npz")
    picture = np.random.default_rng(0).standard_normal((64, 96, 3), np.float32)

    with torch.no_grad():
        theirs = prepared(Hourglass("small", 68), small).eval()
        maps, score = theirs(torch.tensor(picture).permute(2, 0, 1)[None])
    expected = maps[0].permute(1, 2, 0).numpy()

    reader = read_networks(folder, "open68").reader
    for network in (reader.small.network, reader.large.network):  # a grown one starts the same
        ours, our_score = network(picture)
        assert np.abs(ours - expected).max() < 0.15 * expected.std()
        assert our_score == pytest.approx(float(score), abs=0.05)
    assert read_hourglass(folder / "finder.npz")(picture)[0].shape == (8, 12, 6)


def test_a_training_crop_shows_the_face_at_its_points(folder, model):
    from benchmarks.bundle.networks.bank import Bank
    from benchmarks.bundle.networks.crops import face_crops

    torch.manual_seed(0)
    crops, points = face_crops(Bank(folder, "open68"), 8, 128, looseness=1.0)
    network, errors = model.finder.small.network, []
    for crop, own in zip(response.standardised(crops), points, strict=True):
        maps = torch.tensor(network(crop.permute(1, 2, 0).contiguous().numpy())[0])
        seen = response.logs_and_means(maps.permute(2, 0, 1)[None].contiguous())[1][0]
        errors.append(float((seen - own).abs().mean()))
    assert np.median(errors) < 0.03


def test_the_teacher_labels_every_face_of_a_source(folder):
    transformers = pytest.importorskip("transformers")
    from benchmarks.bundle.networks.teacher import Teacher, labels_of

    tiny = transformers.Dinov2Config(hidden_size=16, num_hidden_layers=1, num_attention_heads=2)
    teacher = prepared(Teacher(transformers.Dinov2Model(tiny)))
    points, scatter = labels_of(teacher, Source.read(folder, "300w"), np.arange(2))
    assert (points.shape, scatter.shape) == ((2, 68), (2,))
    assert np.isfinite(points).all()

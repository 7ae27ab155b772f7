"""Teaching an object from three photos. The samples' leaves lie at any turn."""

from dataclasses import replace

import numpy as np
import pytest
from PIL import Image
from scipy.ndimage import map_coordinates

import workbench
from tests.conftest import ROOT
from tests.made_up_trunk import write_trunk
from workbench.batch.fitter import Fitter
from workbench.cli.main import main
from workbench.core.errors import WorkbenchError
from workbench.core.labels import LabelledImage, LabelSet, Moment
from workbench.core.networks.trunk import Heads, interpolated
from workbench.core.pyramid import Pyramid
from workbench.core.shape.geometry import Similarity, is_mirror_image, lengths
from workbench.evaluation.metrics import relative_error
from workbench.io.models import trunk as trunks
from workbench.io.project.records import ImageLabels
from workbench.training.stages.heads import _described
from workbench.training.trainer import TrainingOptions, train_model
from workbench.video.tracker import Shot, Tracker

LEAVES = ROOT / "sample_data" / "leaves"


@pytest.fixture(scope="module")
def leaves():
    return workbench.read_labels(LEAVES / "labels.csv")


@pytest.fixture(scope="module")
def taught(leaves, trunk_path, tmp_path_factory):
    options = TrainingOptions(trunk=trunks.read_trunk(trunk_path))
    path = tmp_path_factory.mktemp("model") / "leaf.npz"
    workbench.save_model(train_model(replace(leaves, images=leaves.images[:3]), options), path)
    return workbench.load_model(path)


def errors(fits, image, scheme):
    return [
        min(relative_error(fit.points, f.points, scheme.anchors_of(f.points)) for fit in fits)
        for f in image.faces
    ]


def test_three_examples_teach_it_all_the_rest(taught, leaves, portrait):
    for image in leaves.images[3:]:
        fits = workbench.find_faces(workbench.read_image(image.path), taught)
        assert len(fits) == len(image.faces)
        assert max(errors(fits, image, leaves.scheme)) < 3
    for empty in (workbench.read_image(LEAVES / "photos" / "leaf_09.jpg"), portrait):
        assert workbench.find_faces(empty, taught) == []
    for shape in ((1, 1), (3, 900), (40, 40, 3)):
        assert workbench.find_faces(np.zeros(shape, np.uint8), taught) == []

    path, face = list(leaves.faces())[3]
    anchors, photo = leaves.scheme.anchors_of(face.points), workbench.read_image(path)
    exact, rough = (taught.fit(photo, anchors + off) for off in (0, [[8, 0], [0, -8]]))
    assert lengths(exact.points - rough.points).mean() < 1
    assert all(each.trust.min() > 0.2 for each in taught.pipelines["combined"].stages[:6])
    assert "resnet18" in taught.info.credits


def test_examples_that_lie_unevenly_suggest_the_other_way_round_too(taught, leaves):
    narrow = replace(taught.finder, poses=replace(taught.finder.poses, turn=1.0))
    photo = workbench.read_image(leaves.images[3].path)
    turned = (np.ascontiguousarray(np.rot90(photo, turns)) for turns in range(4))
    found = [workbench.find_faces(each, replace(taught, finder=narrow)) for each in turned]
    assert [len(fits) for fits in found] == [len(leaves.images[3].faces)] * 4
    spans = [np.diff(fits[0].anchors, axis=0)[0] @ [1, 1j] * 1j**n for n, fits in enumerate(found)]
    assert spans == pytest.approx([spans[0]] * 4, rel=0.1)


def test_settings_widen_the_search_to_turns_and_mirror_images(real_data, trunk_path):
    wings = workbench.read_labels(real_data / "flywings" / "train.csv")
    options = TrainingOptions(trunk=trunks.read_trunk(trunk_path))
    model = train_model(replace(wings, images=wings.images[:3]), options)
    path, face = list(wings.faces())[5]
    photo = workbench.read_image(path)
    last = np.array(photo.shape[1::-1]) - 1
    for picture, truth, setting in (
        (photo[::-1, ::-1], last - face.points, "any_turn"),
        (photo[:, ::-1], face.points * [-1, 1] + [last[0], 0], "mirrored"),
    ):
        assert workbench.find_faces(picture, model) == []
        settings = workbench.FitSettings(**{setting: True})
        (fit,) = workbench.find_faces(picture, model, settings=settings)
        assert relative_error(fit.points, truth, wings.scheme.anchors_of(truth)) < 1
        assert fit.mirrored == (setting == "mirrored")
        again = model.fit(picture, fit.anchors, trace=True, settings=settings)
        assert lengths(again.points - fit.points).max() < 0.01
        fused = [step for step in again.trace if step.stage == "hough"][-1].maps["fused"]
        assert lengths(fused.to_image @ [7, 7, 1] - truth).mean() < 5


def test_examples_on_both_sides_teach_one_shape(leaves, tmp_path):
    images = list(leaves.images[:3])
    (face,) = images[2].faces
    Image.open(images[2].path).transpose(Image.FLIP_LEFT_RIGHT).save(flipped := tmp_path / "a.png")
    images[2] = LabelledImage(flipped, (replace(face, points=face.points * [-1, 1] + [559, 0]),))
    options = TrainingOptions(trunk=trunks.read_trunk(write_trunk(tmp_path)))
    model = train_model(LabelSet(replace(leaves.scheme, mirror=None), tuple(images)), options)
    assert model.finder.poses.mirrored
    assert not is_mirror_image(face.points, model.shape.mean)
    assert model.info.cross_validated_error < 6


def run(*words):
    with pytest.raises(SystemExit) as end:
        main(list(map(str, words)))
    return end.value.code


def test_commands_find_taught_objects(taught, tmp_path, capsys):
    workbench.save_model(taught, model := tmp_path / "leaf.npz")
    photos = [LEAVES / "photos" / f"leaf_{number}.jpg" for number in ("09", "11")]
    assert run("fit", *photos, "--model", model, "--any-turn", "-o", tmp_path / "out.csv") == 0
    said = capsys.readouterr()
    assert "fitted 2 leaves in 2 photos" in said.out
    assert "leaf_09.jpg: no leaf found" in said.err
    assert run("evaluate", LEAVES / "labels.csv", "--model", model, "--anchors", "auto") == 0
    said = capsys.readouterr().out
    assert "13 leaves, with automatic anchors" in said
    assert "face" not in said.lower()


def test_without_the_hub_training_goes_on_and_says_what_is_lacking(
    leaves, tmp_path, monkeypatch, capsys
):
    def refuse(*_, **__):
        assert "fetched once" in capsys.readouterr().err
        raise OSError("no route")

    monkeypatch.delenv("WORKBENCH_TRUNK")
    monkeypatch.setattr("huggingface_hub.try_to_load_from_cache", lambda *_: None)
    monkeypatch.setattr("huggingface_hub.hf_hub_download", refuse)
    workbench.write_labels(replace(leaves, images=leaves.images[:1]), tmp_path / "one.csv")
    assert run("train", tmp_path / "one.csv", "-o", tmp_path / "m.npz") == 0
    assert "no route. Without the pretrained trunk" in capsys.readouterr().err
    assert not workbench.load_model(tmp_path / "m.npz").can_find


@pytest.mark.parametrize("content", [None, b"", b"not weights at all"])
def test_a_wrong_trunk_is_named(tmp_path, content):
    if content is not None:
        (tmp_path / "model.safetensors").write_bytes(content)
    with pytest.raises(WorkbenchError, match=r"model\.safetensors"):
        trunks.read_trunk(tmp_path)


def test_heads_give_what_their_training_inputs_do():
    rng = np.random.default_rng(0)
    stages = [
        rng.normal(size=(n, n + n // 2, c)).astype("f4") for n, c in ((16, 2), (8, 3), (4, 5))
    ]
    weights = tuple(rng.normal(size=(3, c, 4)).astype("f4") for c in (2, 3, 5))
    places = 4.0 * rng.integers(0, 12, (30, 2))
    flat = np.vstack([*(each.reshape(-1, 4) for each in weights), np.ones((1, 4))])
    maps = Heads(weights, np.ones(4, "f4"))(stages)
    assert interpolated(maps, places / 4) == pytest.approx(
        _described(stages, places, 3) @ flat, abs=0.03
    )
    between = rng.uniform(0, 14, (30, 2))
    expected = map_coordinates(maps[..., 2], between.T[::-1], order=1)
    assert interpolated(maps, between, np.full(30, 2)) == pytest.approx(expected, abs=1e-3)


@pytest.mark.parametrize(("one", "other"), [(False, True), (True, False), (True, True)])
def test_mirrored_similarities_compose_and_invert_as_their_matrices_do(one, other):
    first, second = Similarity(2 - 1j, 3 + 4j, one), Similarity(0.3 + 1j, -2j, other)
    points = np.random.default_rng(0).normal(size=(5, 2))
    moved = np.column_stack([points, np.ones(5)]) @ first.matrix.T
    assert first(points) == pytest.approx(moved)
    assert np.column_stack(first.move(*points.T)) == pytest.approx(moved)
    assert first.inverse(moved) == pytest.approx(points)
    assert first.then(second)(points) == pytest.approx(second(moved))
    assert Similarity.between(points, moved, mirrored=one).matrix == pytest.approx(first.matrix)
    assert is_mirror_image(moved, points) == one


def test_taught_objects_are_tracked(taught, leaves):
    image = leaves.images[5]  # It shows two.
    photo, truth = workbench.read_image(image.path), [face.points for face in image.faces]
    frames = [np.roll(photo, 2 * n, axis=1) for n in range(10)] + [np.full_like(photo, 200)] * 2
    shots = (Shot(Moment(n), Pyramid(each), ImageLabels()) for n, each in enumerate(frames))
    for frame, labels in Tracker(Fitter(taught)).run(shots):
        found = sorted(labels.faces, key=lambda face: face.track)
        assert [face.track for face in found] == ["0", "1"] * (frame < 10)
        for face, points in zip(
            found, sorted(truth, key=lambda each: each[:, 0].mean()), strict=False
        ):
            assert lengths(face.points - points - [2 * frame, 0]).mean() < 4

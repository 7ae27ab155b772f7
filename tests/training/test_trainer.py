from dataclasses import replace

import cv2
import numpy as np
import pytest

import workbench
from workbench.cli.main import main
from workbench.core.errors import WorkbenchError
from workbench.core.labels import Face, LabelledImage, LabelSet, Source, Status
from workbench.core.scheme import Scheme
from workbench.core.settings import METHODS
from workbench.core.shape.geometry import Similarity, lengths
from workbench.io.files import bundled_folder
from workbench.io.models.files import save_model
from workbench.io.schemes import save_scheme
from workbench.training.trainer import TrainingOptions, train_model

KITE = np.array([[-40, 0], [40, 0], [0, -24], [6, 26], [-14, -2], [14, 4], [0, -10], [0, 12.0]])
KITES = Scheme(
    "kite", Scheme.numbered(8), ((0,), (1,)), (0, 1, 2, 3), None, {"edge": (0, 2, 1, 3, 0)}, False
)


def draw_kites(folder, count, seed):
    rng, images = np.random.default_rng(seed), []
    for number in range(count):
        pose = Similarity(complex(*rng.normal([1.6, 0], 0.1)), 130 + 100j)
        points = pose(KITE + rng.normal(0, 1.5, KITE.shape))
        image, fixed = np.full((200, 260), 60, np.uint8), np.rint(16 * points).astype(np.int32)
        cv2.fillPoly(image, [fixed[[0, 2, 1, 3]]], 170, cv2.LINE_AA, 4)
        cv2.fillPoly(image, [fixed[[4, 6, 5, 7]]], 20, cv2.LINE_AA, 4)
        path = folder / f"kite-{seed}-{number}.png"
        cv2.imwrite(str(path), image + rng.integers(0, 12, image.shape, dtype=np.uint8))
        images.append(LabelledImage(path, (Face.of(points, Source.PERSON, Status.APPROVED),)))
    return LabelSet(KITES, tuple(images))


def error_of(model, labels, **options):
    errors = []
    for path, face in labels.faces():
        anchors = face.anchors_in(labels.scheme)
        fit = model.fit(workbench.read_image(path), anchors, **options)
        errors.append(
            100 * lengths(fit.points - face.points).mean() / lengths(anchors[1] - anchors[0])
        )
    return np.mean(errors)


def blind_error(model, labels):
    every = frozenset({"base", "regression", "hough", "aam", "asm"})
    return error_of(model, labels, settings=workbench.FitSettings(skip=every))


@pytest.fixture(scope="module")
def kites(tmp_path_factory):
    folder = tmp_path_factory.mktemp("kites")
    return draw_kites(folder, 8, seed=0), draw_kites(folder, 8, seed=1)


def test_the_command_learns_an_object_repeatably_and_goes_past_a_bad_photo(kites, tmp_path, capsys):
    train, test = kites
    first = train.images[0].faces[0]
    holed = replace(first, points=np.where(np.arange(8)[:, None] == 3, np.nan, first.points))
    unapproved = Face.of(first.points[::-1], Source.MODEL, Status.FITTED)
    images = (
        replace(train.images[0], faces=(holed, unapproved)),
        *train.images[1:],
        LabelledImage(tmp_path / "gone.png", (first,)),
    )
    workbench.write_labels(LabelSet(KITES, images), tmp_path / "labels.csv")
    save_scheme(KITES, tmp_path / "kite.toml")
    output = tmp_path / "kite.npz"
    call = [
        "train",
        str(tmp_path / "labels.csv"),
        "-o",
        str(output),
        "--scheme",
        str(tmp_path / "kite.toml"),
    ]

    def status(*more):
        with pytest.raises(SystemExit) as ended:
            main([*call, *more])
        return ended.value.code

    assert status() == 1
    assert "gone.png" in capsys.readouterr().err
    written = output.read_bytes()
    assert status() == 2
    assert status("--force") == 1
    assert output.read_bytes() == written
    model = workbench.load_model(output)
    assert (model.info.face_count, model.methods, model.finder) == (8, METHODS, None)
    assert error_of(model, test) < 0.3 * blind_error(model, test)
    assert 0.5 < model.info.cross_validated_error / error_of(model, test) < 2.5
    for method in METHODS:
        assert error_of(model, test, method=method) < blind_error(model, test)


def test_the_paper_preset_uses_svms_and_a_grey_aam(kites, tmp_path):
    train, test = kites
    shares = []
    trained = train_model(
        train, TrainingOptions(preset="paper"), lambda what, share: shares.append(share)
    )
    save_model(trained, tmp_path / "paper.npz")
    model = workbench.load_model(tmp_path / "paper.npz")

    assert shares == sorted(shares)
    assert shares[-1] == 1
    assert model.pipelines["hough"].stages[0].stage.search.experts.patch_side == 11
    assert model.appearance.texture.grey
    for method in ("hough", "clm", "two-step"):
        assert error_of(model, test, method=method) < blind_error(model, test)


def test_two_points_and_one_photo_are_enough(kites):
    train, test = kites
    scheme = Scheme("ends", ("tail", "nose"), ((0,), (1,)), face=False)
    path, face = next(train.faces())
    ends = Face.of(face.points[:2], Source.PERSON, Status.APPROVED)

    model = train_model(
        LabelSet(scheme, (LabelledImage(path, (ends,)),)), TrainingOptions(base=None, trunk=None)
    )

    path, face = next(test.faces())
    assert np.allclose(
        model.fit(workbench.read_image(path), face.points[:2]).points, face.points[:2], atol=1
    )
    assert model.info.cross_validated_error is None
    assert "aam" not in model.methods


@pytest.mark.parametrize("count", [1, 3])
def test_a_face_scheme_builds_on_the_base_whatever_its_anchors(model, tmp_path, count):
    labels = workbench.read_labels(bundled_folder("sample_data") / "synthetic" / "labels.csv")
    chosen = [87, 93, 18, 27, 55, 90, 106, 129, 73, 80, 125, 133]  # anchored on the mouth corners
    scheme = Scheme("mine", Scheme.numbered(len(chosen)), ((0,), (1,)))
    images = tuple(
        LabelledImage(path, (Face.of(face.points[chosen], Source.PERSON, Status.APPROVED),))
        for path, face in labels.faces()
    )
    test = LabelSet(scheme, images[12:])

    save_model(
        train_model(LabelSet(scheme, images[:count]), TrainingOptions(base=model)),
        tmp_path / "m.npz",
    )
    mine = workbench.load_model(tmp_path / "m.npz")

    assert mine.info.base == "ibug68"
    assert model.info.terms in mine.info.terms
    assert error_of(mine, test) < 0.6 * blind_error(mine, test)
    path, face = next(test.faces())
    [found] = workbench.find_faces(workbench.read_image(path), mine)
    assert lengths(found.points - face.points).mean() < 4
    pose = workbench.head_pose(next(labels.faces())[1].points[chosen], mine.scheme)
    assert pose == pytest.approx(workbench.head_pose(next(labels.faces())[1].points), abs=10)


def test_labels_that_cannot_teach_are_refused(kites):
    train, _ = kites
    with pytest.raises(WorkbenchError, match="no labelled object"):
        train_model(replace(train, images=()), TrainingOptions(base=None, trunk=None))
    with pytest.raises(WorkbenchError, match="anchors"):
        train_model(
            replace(train, scheme=replace(KITES, anchors=((), ()))),
            TrainingOptions(base=None, trunk=None),
        )

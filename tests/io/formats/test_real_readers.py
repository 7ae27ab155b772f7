"""Our exports in the programs that they are meant for (the `peers` extra)."""

import numpy as np
import pytest
from numpy.testing import assert_allclose

from tests.io.formats.samples import labels_of, make_photo
from workbench.core.labels import Face, Source, Status
from workbench.io.formats import read_labels, write_labels
from workbench.io.formats.values import edges_of
from workbench.io.schemes import load_scheme, typical_shape

# More than 100 points, so that dlib's order as text needs three digits.
SCHEME = load_scheme("frl189")
TYPICAL = typical_shape("frl189")
SHAPE = (10 + [110, 70] * (TYPICAL - TYPICAL.min(axis=0)) / np.ptp(TYPICAL, axis=0)).round(3)


@pytest.fixture
def labels(tmp_path):
    names = ["a.png", "脸.png", "=1+1.png"]
    return labels_of(
        {
            make_photo(tmp_path / name): [Face.of(SHAPE + 4 * i, Source.PERSON, Status.APPROVED)]
            for i, name in enumerate(names)
        },
        SCHEME,
    )


def test_dlib_trains_on_our_xml(tmp_path, labels):
    dlib = pytest.importorskip("dlib")
    write_labels(labels, tmp_path / "train.xml")
    options = dlib.shape_predictor_training_options()
    options.cascade_depth, options.num_trees_per_cascade_level, options.tree_depth = 2, 5, 2
    dlib.train_shape_predictor(str(tmp_path / "train.xml"), str(tmp_path / "m.dat"), options)

    box = dlib.image_dataset_metadata.load_image_dataset_metadata(str(tmp_path / "train.xml"))
    predictor = dlib.shape_predictor(str(tmp_path / "m.dat"))
    shape = predictor(
        dlib.load_grayscale_image(str(tmp_path / "a.png")), box.images[0].boxes[0].rect
    )
    assert_allclose([(part.x, part.y) for part in shape.parts()], SHAPE, atol=1.01)


def test_pycocotools_scores_our_file(tmp_path, labels):
    pytest.importorskip("pycocotools")
    from pycocotools.coco import COCO
    from pycocotools.cocoeval import COCOeval

    first = labels.images[0].faces[0]
    first.points[5], first.hidden[6] = np.nan, True
    write_labels(labels, tmp_path / "truth.json")
    truth = COCO(str(tmp_path / "truth.json"))
    assert truth.anns[1]["keypoints"][15:21] == [0, 0, 0, *SHAPE[6], 1]
    assert truth.cats[1]["skeleton"][0] == [3, 4]
    assert (truth.imgs[1]["width"], truth.imgs[1]["height"]) == (200, 100)

    def precision(error):
        guesses = [
            {
                "image_id": i + 1,
                "category_id": 1,
                "score": 1,
                "keypoints": np.insert(SHAPE + 4 * i + error, 2, 1, axis=1).ravel().tolist(),
            }
            for i in range(3)
        ]
        scorer = COCOeval(truth, truth.loadRes(guesses), "keypoints")
        scorer.params.kpt_oks_sigmas = np.full(SCHEME.size, 0.002)
        scorer.evaluate(), scorer.accumulate(), scorer.summarize()
        return scorer.stats[0]

    assert precision(0) == pytest.approx(1)
    assert precision(0.5) == 0


@pytest.mark.parametrize(("format", "group"), [("pts", "PTS"), ("ljson", "LJSON")])
def test_menpo_reads_our_files_and_we_read_its(tmp_path, labels, format, group):
    menpo = pytest.importorskip("menpo.io")
    points = labels.images[0].faces[0].points
    points[5] = np.nan
    write_labels(labels, tmp_path, format)
    shape = menpo.import_image(tmp_path / "a.png").landmarks[group]
    assert_allclose(shape.points[:, ::-1], points)
    if format == "ljson":
        assert set(map(frozenset, shape.edges.tolist())) == set(map(frozenset, edges_of(SCHEME)))

    menpo.export_landmark_file(shape, tmp_path / f"a.{format}", overwrite=True)
    back = read_labels(tmp_path / f"a.{format}")
    assert back.scheme == SCHEME
    assert_allclose(back.images[0].faces[0].points, points)

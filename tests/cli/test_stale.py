"""What must not be carried over from one set of labels, or one clip, to another."""

from pathlib import Path

import numpy as np
import pytest

import workbench
from benchmarks.support.clips import write_clip
from tests.io.formats.samples import kite, labels_of
from workbench.analysis.known_distance import scaled_by
from workbench.core.labels import Face, Moment, Source, Status
from workbench.core.scale import KNOWN_DISTANCE, Scale, with_scale
from workbench.core.scheme import Scheme
from workbench.io.clips.names import frame_path
from workbench.io.project.records import ImageFile, ImageLabels, Setup
from workbench.io.project.store import ProjectStore


@pytest.fixture
def face(model, portrait):
    points = workbench.find_faces(portrait, model)[0].points
    points[[0, 16], 0] += -9, 9
    return Face.of(points, Source.IMPORT, Status.EDITED)


def refitted(run, labels, output="new.csv"):
    workbench.write_labels(labels, "old.csv")
    assert run(f"fit old.csv --anchors-from old.csv -o {output}")[0] == 0
    ((_, face),) = workbench.read_labels(output).faces()
    return face


def test_a_known_distance_keeps_its_length_on_the_new_points(run, model, portrait_path, face):
    names = model.scheme.names
    (face,) = scaled_by([face], model.scheme, f"{names[0]} to {names[16]}", Scale(140, "mm"))
    new = refitted(run, labels_of({portrait_path: [face]}, model.scheme))
    pixels = np.linalg.norm(new.points[0] - new.points[16])
    assert Scale.of(new).per_pixel * pixels == pytest.approx(140, abs=0.01)


def test_a_distance_between_another_scheme_s_points_becomes_a_fixed_scale(
    run, model, portrait_path, face
):
    scheme = Scheme("eyes", model.scheme.names[:2], anchors=((0,), (1,)))
    eyes = Face.of(face.anchors_in(model.scheme), Source.IMPORT, Status.EDITED)
    (eyes,) = scaled_by([eyes], scheme, " to ".join(scheme.names), Scale(63, "mm"))
    new = refitted(run, labels_of({portrait_path: [eyes]}, scheme))
    assert Scale.of(new) == Scale.of(eyes) and KNOWN_DISTANCE not in new.extras


def test_a_project_s_scale_stands_above_that_of_the_anchors(run, model, portrait_path, face):
    record = 1, ImageFile.identify(portrait_path), ImageLabels(scale=Scale(2, "mm"))
    ProjectStore.create(Path("work.lmproj"), Setup(model.scheme), [record])
    labels = labels_of({portrait_path: [with_scale(face, Scale(5, "mm"))]}, model.scheme)
    assert Scale.of(refitted(run, labels, "work.lmproj")) == Scale(2, "mm")


def test_each_clip_s_track_0_has_its_own_average(run, tmp_path):
    faces = {}
    for name, grey in (("a", 40), ("b", 200)):
        write_clip(clip := tmp_path / f"{name}.mp4", [np.full((100, 200, 3), grey, np.uint8)] * 2)
        for n in range(2):
            faces[frame_path(clip, n)] = [kite(n, moment=Moment(n, n / 25, "0"))]
    workbench.write_labels(labels_of(faces), "t.csv")
    assert run("average t.csv -o out --each track --size 20")[0] == 0
    pictures = [image.path for image in workbench.read_labels("out/labels.csv").images]
    assert [workbench.read_image(p).mean() for p in pictures] == pytest.approx([40, 200], abs=4)

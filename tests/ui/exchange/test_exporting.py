"""The window's exports replace as the commands do, and tell of a clip that has changed."""

import numpy as np
import pytest

from benchmarks.support.clips import write_clip
from tests.io.formats.samples import kite, labels_of
from tests.ui.exchange.test_export_dialog import open_dialog
from workbench.core.labels import Moment, Status
from workbench.io.clips.names import frame_path
from workbench.io.formats import read_labels, write_labels

BY_HAND = "image,x0,y0,x1,y1\na.png,1,2,3,4\n"


def film(path, count):
    write_clip(path, [np.full((100, 200, 3), 20 * n, np.uint8) for n in range(count)])


@pytest.fixture
def user(start, tmp_path):
    film(clip := tmp_path / "a.mp4", 3)
    faces = {
        frame_path(clip, n): [kite(n, status=Status.APPROVED, moment=Moment(n, n / 25, "0"))]
        for n in range(3)
    }
    write_labels(labels_of(faces), tmp_path / "work.lmproj")
    return start(tmp_path / "work.lmproj")


def export_table(user, path):
    dialog = open_dialog(user, "Table")
    user.will_type_path(path)
    user.push("Export…", dialog)


def test_a_person_s_table_is_kept_and_the_project_s_own_export_is_not(user, tmp_path):
    (table := tmp_path / "t.csv").write_text(BY_HAND)
    export_table(user, table)
    assert "t.csv.bak" in user.messages()[0]
    table.with_name("t.csv.bak").rename(tmp_path / "kept")
    user.session.faces.replace_current("Move", lambda face: kite(9, moment=face.moment))
    export_table(user, table)
    assert next(read_labels(table).faces())[1].points == pytest.approx(kite(9).points)
    assert (tmp_path / "kept").read_text() == BY_HAND and not list(tmp_path.glob("*.bak"))


def test_a_clip_that_changes_while_it_is_open_is_named(user, tmp_path):
    film(tmp_path / "a.mp4", 5)
    said = open_dialog(user, "COCO keypoints").report.toPlainText()
    assert "3 faces in 1 clip." in said and "may not fit: a.mp4." in said

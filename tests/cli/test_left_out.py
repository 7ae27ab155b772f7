"""No analysis passes over a photo or a clip in silence."""

from dataclasses import replace
from pathlib import Path

import numpy as np
import pytest
from PIL import Image

import workbench
from benchmarks.support.clips import write_clip
from workbench.core.labels import Face, LabelSet, Moment, Source, Status
from workbench.core.scheme import Scheme
from workbench.io.clips.names import frame_path
from workbench.io.project.records import ProjectImage

KITE = np.array([[10, 20], [50, 20], [30, 5], [35, 55.0]])
SENTENCES = (
    "Left out, as not fitted yet: 2 (new.png, unseen.mp4).",
    "Clips that are fitted only in part: 1 (begun.mp4 in 2 of 3 frames).",
    "Left out, for lack of points: 1 (empty.png).",
)


@pytest.fixture
def study(run):
    rng, images = np.random.default_rng(0), []

    def faces(moment=None, how=(Source.MODEL, Status.FITTED)):
        return (replace(Face.of(KITE + rng.normal(size=(4, 2)), *how), moment=moment),)

    for shade, name in enumerate(("done", "fit", "new", "empty")):
        Image.new("L", (64, 64), shade).save(path := Path(f"{name}.png").absolute())
        own = {"done": faces(how=(Source.IMPORT, Status.EDITED)), "fit": faces()}.get(name, ())
        images.append(ProjectImage(path, own, searched=name != "new"))
    for name, fitted in (("unseen", 0), ("begun", 2), ("whole", 3)):
        clip = write_clip(Path(f"{name}.mp4").absolute(), np.full((3, 64, 64, 3), fitted, "uint8"))
        images.append(ProjectImage(clip, ()))
        for frame in range(fitted):
            own = faces(Moment(frame, frame / 25, "0"))
            images.append(ProjectImage(frame_path(clip, frame), own, searched=True))
    scheme = Scheme("kite", Scheme.numbered(4), ((0,), (1,)), face=False)
    for name in ("a.lmproj", "b.lmproj"):
        workbench.write_labels(LabelSet(scheme, tuple(images)), Path(name).absolute())


@pytest.mark.parametrize(
    "line",
    [
        "measure a.lmproj -o out.csv",
        "measure a.lmproj -o out.csv --checked-only",
        "analyse a.lmproj -o out",
        "compare a.lmproj b.lmproj -o out",
        "align a.lmproj -o out",
        "average a.lmproj -o out --each status",
    ],
)
def test_what_was_never_fitted_is_named(run, study, line):
    status, said = run(line)
    pages = [page.read_text("utf-8") for page in Path().glob("out/report.html")]
    assert status == 0
    assert [each for text in (said, *pages) for each in SENTENCES if each not in text] == []

"""Writes the golden files. Run it with commit 5177149 on the path: the files are what it stored.

The models are shrunk, which changes their numbers and not the kinds of their parts.
"""

import json
import shutil
import sqlite3
from contextlib import closing
from dataclasses import replace
from pathlib import Path

import numpy as np
from workbench.io.bundled import bundled_folder
from workbench.training.regression import RegressionSize

import workbench
from workbench.core.labels import Face, LabelledImage, LabelSet, Source, Status
from workbench.core.scheme import Scheme
from workbench.io.project.records import ImageFile, ImageLabels, Setup
from workbench.io.project.store import ProjectStore
from workbench.io.schemes import save_scheme
from workbench.training import experts, mesh, parts, presets
from workbench.training.trainer import TrainingOptions, train_model

HERE = Path(__file__).resolve().parent
KEPT = [0, 1, 55, 87, 93, 106, 111, 126, 129, 132, 114]
SCHEME = Scheme(
    "golden",
    ("eye_l", "eye_r", "nose", "mouth_l", "mouth_r", "lip", "a", "b", "chin", "c", "d"),
    anchors=((0,), (1,)),
    outer=(6, 7, 8, 9, 10),
    mirror=(1, 0, 2, 4, 3, 5, 10, 9, 8, 7, 6),
    contours={"mouth": (3, 5, 4, 3), "jaw": (6, 7, 8, 9, 10)},
)


def train(labels):
    mesh.MOST_PIXELS, experts.SVM_VIEWS = 90, 14
    for name, preset in presets.PRESETS.items():
        presets.PRESETS[name] = replace(
            preset,
            hough=replace(preset.hough, side=9),
            aam=replace(preset.aam, appearance_modes=4),
            outer_asm=replace(preset.outer_asm, modes=3),
        )
    parts.RegressionSize.for_faces = lambda count: RegressionSize(8, 8, 6, None)
    plain = train_model(labels, TrainingOptions("plain", terms="Any use", credits="Nobody"))
    workbench.save_model(plain, HERE / "plain.npz")
    parts.RegressionSize.for_faces = lambda count: RegressionSize(8, 8, 6, 2.0)
    options = TrainingOptions("paper", "paper", workbench.load_model(HERE / "plain.npz"), seed=3)
    workbench.save_model(train_model(labels, options), HERE / "paper.npz")


def fits(truth):
    image, anchors = (
        workbench.read_image(HERE / "face.jpg"),
        np.add(truth[:2], [0.7, -0.4]).tolist(),
    )
    calls = [{"method": method} for method in workbench.load_model(HERE / "plain.npz").methods]
    calls += [call | {"pins": [[8, (truth[8] + 4).tolist()]], "hidden": [2]} for call in calls]
    calls += [{"settings": {"fusion": how, "kernel_width": 2.5}} for how in ("product", "none")]
    for name in ("plain", "paper"):
        model = workbench.load_model(HERE / f"{name}.npz")
        for call in [*calls, None]:
            if call is None:
                (fit,) = workbench.find_faces(image, model)
            else:
                settings = workbench.FitSettings(**call.get("settings", {}))
                pins, method = dict(call.get("pins", ())), call.get("method", "combined")
                hidden = call.get("hidden", ())
                fit = model.fit(image, anchors, pins, method, hidden=hidden, settings=settings)
            yield {
                "model": name,
                "call": call and call | {"anchors": anchors},
                "points": fit.points.round(4).tolist(),
                "uncertainty": fit.uncertainty.round(4).tolist(),
                "confidence": round(fit.confidence, 4),
            }


def write_project():
    points = 10.0 + np.arange(22).reshape(11, 2) * 7.25
    gap = np.where(np.arange(11)[:, None] == 4, np.nan, points)
    edited = Face(
        gap,
        hidden=np.arange(11) == 2,
        sources=np.array([0, 1, 2, 0, 2, 0, 0, 0, 2, 0, 0], np.uint8),
        pinned=np.arange(11) == 8,
        status=Status.EDITED,
        anchors=points[:2] + 0.5,
        confidence=0.75,
        uncertainty=np.arange(11) / 4,
        subject="Zoë",
        extras={"id": "7", "scale": "0.01"},
    )
    others = [
        Face.of(points + 1, Source.MODEL, status) for status in (Status.FITTED, Status.APPROVED)
    ]
    blank = replace(Face.of(points * np.nan, Source.MODEL, Status.UNFITTED), anchors=points[:2])
    records = [
        (1, ImageFile.identify(HERE / "face.jpg"), ImageLabels((edited, *others), searched=True)),
        (2, ImageFile(str(HERE / "gone/脸.png"), "ab" * 16, 5, 6), ImageLabels((blank,))),
        (5, ImageFile(str(HERE / "empty.png")), ImageLabels((), True, ((1.0, 2.0, 3.0, 4.5),))),
    ]
    plain, paper = str(HERE / "plain.npz"), str(HERE / "paper.npz")
    settings = workbench.FitSettings(2.5, "product", 2.0, 3, frozenset({"aam", "asm"}))
    setup = Setup(SCHEME, paper, "hough", settings, (plain, paper), ("ibug68",))
    ProjectStore.create(HERE / "study.lmproj", setup, records, {"position": [1, 2], "worked": True})
    with closing(sqlite3.connect(HERE / "study.lmproj", isolation_level=None)) as project:
        project.execute("""UPDATE properties SET value = '"/study"' WHERE name = 'folder'""")
        project.execute("VACUUM")


def main():
    samples = workbench.read_labels(bundled_folder("sample_data") / "synthetic" / "labels.csv")
    *images, last = (
        LabelledImage(path, (Face.of(face.points[KEPT], Source.IMPORT, Status.EDITED),))
        for path, face in samples.faces()
    )
    shutil.copyfile(last.path, HERE / "face.jpg")
    save_scheme(SCHEME, HERE / "scheme.toml")
    train(LabelSet(SCHEME, tuple(images)))
    lines = ",\n".join(map(json.dumps, fits(last.faces[0].points)))
    (HERE / "fits.json").write_text(f"[\n{lines}\n]\n")
    write_project()


if __name__ == "__main__":
    main()

"""The one table of formats. The dialogs, the commands and the tests are driven by it."""

import re
from collections.abc import Callable
from functools import partial

from workbench.io.formats import project
from workbench.io.formats.base import Format, Holds, Points
from workbench.io.formats.conventions import Convention
from workbench.io.formats.layouts import beside_photos, one_file
from workbench.io.formats.pictures import crops
from workbench.io.formats.plain import asf, eye, nts, pts, stereomorph, tem, tps, yolo
from workbench.io.formats.tables import deeplabcut, imagej, muct, table
from workbench.io.formats.tables.columns import has_points
from workbench.io.formats.tables.spreadsheet import has_header
from workbench.io.formats.trees import coco, cvat, dlib, labelme, ljson
from workbench.io.project.records import SUFFIX

_EVERYTHING = ~Holds(0)
_WHOLE_SCHEME = Holds.NAMES | Holds.CONTOURS | Holds.MIRROR | Holds.SCHEME
_FROM_CORNER = Convention(origin=0.5)


def _holding(pattern: str) -> Callable[[str], object]:
    return re.compile(pattern, re.IGNORECASE | re.MULTILINE).search


# Where formats share a suffix, the first is the one that is written, and the last to be tried.
_ROWS = (
    Format(
        "csv",
        "Table",
        (".csv", ".tsv"),
        table.read,
        one_file(table.render),
        signature=partial(has_header, is_header=has_points),
        holds=_EVERYTHING,
    ),
    Format(
        "project",
        "Landmark Workbench project",
        (SUFFIX,),
        project.read,
        project.plan,
        holds=_EVERYTHING,
    ),
    Format(
        "pts",
        "iBUG points",
        (".pts",),
        pts.read,
        beside_photos(pts.render, ".pts", per_face=True),
        signature=_holding(r"^[ \t]*n_points\b"),
        convention=Convention(origin=1),
        per_image=True,
    ),
    Format(
        "tem",
        "Psychomorph template",
        (".tem",),
        tem.read,
        beside_photos(tem.render, ".tem", per_face=True),
        holds=Holds.CONTOURS,
        per_image=True,
        needs_every_point=True,
        ignores_exif=True,
    ),
    Format(
        "tps",
        "TPS",
        (".tps",),
        tps.read,
        one_file(tps.render),
        signature=_holding(r"^[ \t]*LM[ \t]*="),
        convention=Convention(y_up=True),
        holds=Holds.MISSING | Holds.EXTRAS,
        caveats=tps.caveats,
        ignores_exif=True,
    ),
    Format(
        "dlib",
        "dlib XML",
        (".xml",),
        dlib.read,
        one_file(dlib.render),
        signature=_holding(r"<dataset\b"),
        holds=Holds.MISSING | Holds.EMPTY_IMAGES | _WHOLE_SCHEME,
        points=Points.BY_NAME,
        ignores_exif=True,
        caveats=dlib.caveats,
    ),
    Format(
        "coco",
        "COCO keypoints",
        (".json",),
        coco.read,
        one_file(coco.render),
        signature=_holding(r'"(file_name|keypoints|image_id)"\s*:'),
        holds=Holds.HIDDEN | Holds.MISSING | Holds.EMPTY_IMAGES | _WHOLE_SCHEME,
    ),
    Format(
        "ljson",
        "Menpo LJSON",
        (".ljson",),
        ljson.read,
        beside_photos(ljson.render, ".ljson", per_face=False),
        signature=_holding(r'"landmarks"\s*:\s*\{'),
        convention=Convention(y_first=True),
        holds=Holds.MISSING | Holds.CONTOURS,
        per_image=True,
    ),
    Format(
        "labelme",
        "labelme",
        (".json",),
        labelme.read,
        beside_photos(labelme.render, ".json", per_face=False),
        signature=_holding(r'"(shapes|imagePath|imageData)"\s*:'),
        convention=_FROM_CORNER,
        holds=Holds.HIDDEN | Holds.MISSING | _WHOLE_SCHEME,
        points=Points.BY_NAME,
        per_image=True,
    ),
    Format(
        "stereomorph",
        "StereoMorph shapes",
        (".txt",),
        stereomorph.read,
        signature=_holding(stereomorph.SIGNATURE),
        points=Points.BY_NAME,
        per_image=True,
    ),
    Format(
        "yolo",
        "YOLO pose",
        (".txt", *yolo.CONFIG_SUFFIXES),
        yolo.read,
        yolo.plan,
        signature=_holding(yolo.SIGNATURE),
        convention=Convention(origin=0.5, fractions=True),
        holds=Holds.HIDDEN | Holds.MISSING | Holds.NAMES | Holds.MIRROR,
        per_image=True,
        caveats=yolo.caveats,
    ),
    Format(
        "cvat",
        "CVAT XML",
        (".xml",),
        cvat.read,
        one_file(cvat.render),
        signature=_holding(r"<annotations\b"),
        convention=_FROM_CORNER,
        holds=Holds.HIDDEN | Holds.MISSING | Holds.EMPTY_IMAGES | Holds.NAMES | Holds.CONTOURS,
    ),
    Format(
        "asf",
        "IMM shape",
        (".asf",),
        asf.read,
        signature=_holding(r"AAM Shape File"),
        convention=Convention(fractions=True),
        per_image=True,
    ),
    Format(
        "eye",
        "BioID eyes",
        (".eye",),
        eye.read,
        signature=_holding(r"^#\s*LX\s+LY\b"),
        points=Points.ANCHORS_ONLY,
        per_image=True,
    ),
    Format(
        "muct",
        "MUCT table",
        (".csv",),
        muct.read,
        signature=partial(has_header, is_header=muct.is_header),
    ),
    Format(
        "nts",
        "NTSYS matrix",
        (".nts",),
        nts.read,
        signature=_holding(nts.SIGNATURE),
        convention=Convention(y_up=True),
    ),
    Format(
        "imagej",
        "ImageJ table, a row a point",
        (".csv", ".tsv"),
        imagej.read,
        signature=partial(has_header, is_header=imagej.is_header),
    ),
    Format(
        "deeplabcut",
        "DeepLabCut table",
        (".csv",),
        deeplabcut.read,
        deeplabcut.plan,
        signature=partial(has_header, is_header=deeplabcut.is_header),
        holds=Holds.MISSING | Holds.EMPTY_IMAGES | Holds.NAMES,
    ),
    Format(
        "crops",
        "Aligned crops",
        (),
        plan=crops.plan,
        holds=_EVERYTHING & ~(Holds.EMPTY_IMAGES | Holds.MOMENT),
        per_image=True,
        caveats=crops.caveats,
    ),
)

FORMATS = {format.name: format for format in _ROWS}

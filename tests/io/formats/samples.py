"""One small file of each format, typed from the format's description.

All describe the same face on `photo.png`, which is 200 pixels wide and 100 high.
"""

from dataclasses import replace

import numpy as np
from PIL import Image

from workbench.core.labels import Face, LabelledImage, LabelSet, Source, Status
from workbench.core.scheme import Scheme

POINTS = [[20, 10], [150, 30], [80, 90]]

SAMPLES = {
    "csv": ("labels.csv", "image,x0,y0,x1,y1,x2,y2\nphoto.png,20,10,150,30,80,90\n"),
    "pts": ("photo.pts", "version: 1\nn_points:  3\n{\n21 11\n151 31\n81 91\n}\n"),
    "tem": ("photo.tem", "3\n20.0\t10.0\n150.0\t30.0\n80.0\t90.0\n1\n0\n3\n0 1 2\n"),
    "tps": (
        "labels.tps",
        "LM=3\n20. 90.\n150. 70.\n80. 10.\nIMAGE=photo.png\nID=7\nSCALE=0.0125\n",
    ),
    "dlib": (
        "labels.xml",
        """<?xml version='1.0' encoding='ISO-8859-1'?>
<dataset><images>
<image file='photo.png'><box top='10' left='20' width='131' height='81'>
<part name='02' x='80' y='90'/>
<part name='00' x='20' y='10'/>
<part name='01' x='150' y='30'/>
</box></image>
</images></dataset>
""",
    ),
    "coco": (
        "labels.json",
        """{"images": [{"id": 4, "file_name": "photo.png", "width": 200, "height": 100}],
"categories": [{"id": 1, "keypoints": ["a", "b", "c"], "skeleton": [[1, 2], [2, 3]]}],
"annotations": [
{"id": 1, "image_id": 4, "category_id": 1, "keypoints": [20, 10, 2, 150, 30, 1, 80, 90, 2]}
]}
""",
    ),
    "ljson": (
        "photo.ljson",
        """{"version": 2, "labels": [{"label": "rim", "mask": [0, 1, 2]}],
"landmarks": {"points": [[10, 20], [30, 150], [90, 80]], "connectivity": [[0, 1], [1, 2]]}}
""",
    ),
    "labelme": (
        "photo.json",
        """{"imagePath": "photo.png", "imageData": null, "shapes": [
{"label": "box", "shape_type": "rectangle", "group_id": 1, "points": [[0, 0], [160, 95]]},
{"label": "a", "shape_type": "point", "group_id": 1, "points": [[20.5, 10.5]]},
{"label": "b", "shape_type": "point", "group_id": 1, "points": [[150.5, 30.5]]},
{"label": "c", "shape_type": "point", "group_id": 1, "points": [[80.5, 90.5]]}
]}
""",
    ),
    "yolo": ("photo.txt", "0 0.4 0.5 0.65 0.8 0.1025 0.105 2 0.7525 0.305 1 0.4025 0.905 2\n"),
    "cvat": (
        "labels.xml",
        """<?xml version="1.0" encoding="utf-8"?>
<annotations><version>1.1</version><meta><task><labels>
<label><name>face</name><type>skeleton</type>
<svg>&lt;line data-node-from="1" data-node-to="2"&gt;&lt;/line&gt;
&lt;line data-node-from="2" data-node-to="3"&gt;&lt;/line&gt;
&lt;circle data-node-id="1" data-label-name="a"&gt;&lt;/circle&gt;
&lt;circle data-node-id="2" data-label-name="b"&gt;&lt;/circle&gt;
&lt;circle data-node-id="3" data-label-name="c"&gt;&lt;/circle&gt;</svg></label>
<label><name>a</name><type>points</type><parent>face</parent></label>
<label><name>b</name><type>points</type><parent>face</parent></label>
<label><name>c</name><type>points</type><parent>face</parent></label>
</labels></task></meta>
<image id="0" name="photo.png" width="200" height="100"><skeleton label="face">
<points label="c" outside="0" occluded="0" points="80.5,90.5"/>
<points label="a" outside="0" occluded="0" points="20.5,10.5"/>
<points label="b" outside="0" occluded="1" points="150.5,30.5"/>
</skeleton></image></annotations>
""",
    ),
    "asf": (
        "photo.asf",
        "# points\n3\n\n0 4 0.1 0.1 0 0 1\n0 4 0.75 0.3 1 0 2 0.00 0.00 0.00\n0 4 0.4 0.9 2 1 2\n"
        "# host image\nphoto.png\n",
    ),
    "deeplabcut": (
        "CollectedData_ann.csv",
        "scorer,ann,ann,ann,ann,ann,ann\nbodyparts,a,a,b,b,c,c\ncoords,x,y,x,y,x,y\n"
        "photo.png,20,10,150,30,80,90\n",
    ),
    "nts": ("labels.nts", '" a comment\n1 1L 6 1 -999 Dim=2\nphoto.png\n20 90\n150 70\n80 10\n'),
    "imagej": (
        "Results.csv",
        " ,Label,Area,X,Y\n1,photo.png,0,20,10\n2,photo.png,0,150,30\n3,photo.png,0,80,90\n",
    ),
    "stereomorph": (
        "photo.txt",
        "<shapes type=list>\n"
        "\t<landmarks.pixel type=matrix rownames=TRUE nrow=3 ncol=2 as.numeric=TRUE >\n"
        "\t\ta\t20\t10\n\t\tb\t150\t30\n\t\tc\t80\t90\n\t</landmarks.pixel>\n</shapes>\n",
    ),
    "eye": ("photo.eye", "#LX\tLY\tRX\tRY\n150\t30\t20\t10\n"),
    "muct": ("muct-opencv.csv", "name,tag,x00,y00,x01,y01,x02,y02\nphoto,0,20,10,150,30,80,90\n"),
}

SCHEME = Scheme(
    "kite",
    ("left", "right", "tip", "tail"),
    anchors=((0,), (1,)),
    mirror=(1, 0, 2, 3),
    contours={"rim": (0, 2, 1, 3, 0)},
)
KITE = np.array([[40.25, 40.5], [120.75, 44], [82, 10.125], [78.5, 90]])


def make_photo(path, size=(200, 100), orientation=1):
    """`size` is that of the stored pixels. Photos of different paths differ."""
    path.parent.mkdir(parents=True, exist_ok=True)
    exif = Image.Exif()
    exif[0x0112], exif[0x010E] = orientation, ascii(str(path))
    Image.linear_gradient("L").resize(size).save(path, exif=exif)
    return path


def write_sample(folder, format, old="", new=""):
    """The sample and its photo, with `old` replaced by `new`."""
    name, text = SAMPLES[format]
    assert old in text
    make_photo(folder / "photo.png")
    (folder / name).write_text(text.replace(old, new, 1), encoding="utf-8")
    return folder / name


def kite(shift=0.0, **changes):
    return replace(Face.of(KITE + shift, Source.IMPORT, Status.EDITED), **changes)


def labels_of(faces, scheme=SCHEME):
    return LabelSet(scheme, tuple(LabelledImage(path, tuple(own)) for path, own in faces.items()))


def target_for(format, folder):
    return folder / ("out" if format.per_image else f"out{format.suffixes[0]}")


def only_face(labels):
    ((_, face),) = labels.faces()
    return face


def snapshot(folder):
    return {path: path.read_bytes() for path in folder.rglob("*") if path.is_file()}

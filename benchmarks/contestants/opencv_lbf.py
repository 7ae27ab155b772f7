"""OpenCV's FacemarkLBF: regression from local binary features (Ren, Cao, Wei and Sun 2014).

Training needs a C++ compiler and OpenCV's headers (Debian: g++ and libopencv-contrib-dev).
Fitting needs opencv-contrib-python-headless in place of opencv-python-headless.
CXX names another compiler, and OPENCV_PREFIX another place than /usr.
"""

import os
import subprocess
from dataclasses import dataclass
from math import ceil
from pathlib import Path

import cv2
import numpy as np

from benchmarks.contestants.frame import Frame, to_photo
from benchmarks.contestants.lbf_slots import seat
from benchmarks.support.cache import OUT, Fitter
from workbench.core.arrays import Floats, Image
from workbench.core.labels import LabelSet

SOURCE = Path(__file__).with_name("lbf_train.cpp")
TRAINER = OUT / "lbf_train"
DEFAULT_STARTS = 10
ENOUGH_STARTS = 3000  # over all faces, before mirroring


@dataclass(frozen=True)
class OpenCvLbf:
    """OpenCV's default settings. Its 10 starts a face take hours on thousands of faces, so
    large sets get fewer unless `full` is set."""

    full: bool = False
    name = "lbf"

    def starts(self, labels: LabelSet) -> int:
        enough = ceil(ENOUGH_STARTS / sum(1 for _ in labels.faces()))
        return DEFAULT_STARTS if self.full else min(DEFAULT_STARTS, enough)

    def spec(self, labels: LabelSet) -> str:
        return f"FacemarkLBF, 5 stages of 6 trees of depth 5, {self.starts(labels)} starts a face"

    def train(self, labels: LabelSet, folder: Path) -> None:
        view = _view(labels)
        faces = list(Frame.around(labels).examples(labels))
        # Each tree learns from a run of consecutive samples, which must not be one person's.
        order = np.random.default_rng(0).permutation(len(faces))
        for model, seats in enumerate(seat(view.mirror)):
            numbers = (len(seats), self.starts(labels), *view.size, *view.box)
            command = [TRAINER, folder / f"{model}.yaml", *map(str, numbers)]
            with subprocess.Popen(command, stdin=subprocess.PIPE) as trainer:
                for crop, points in (faces[index] for index in order):
                    trainer.stdin.write(view.image(crop).tobytes())
                    trainer.stdin.write(view.points(points)[seats].astype(np.float32).tobytes())
            if trainer.returncode:
                raise subprocess.CalledProcessError(trainer.returncode, command)

    def fitter(self, labels: LabelSet, folder: Path) -> Fitter:
        frame, view = Frame.around(labels), _view(labels)
        seats = seat(view.mirror)
        models = [_load(folder / f"{model}.yaml") for model in range(len(seats))]
        repeats = seats.ravel() == np.arange(len(view.mirror))[:, None]
        mean_of_repeats = repeats / repeats.sum(axis=1, keepdims=True)
        boxes = np.array([view.box], np.int32)

        def fit(image: Image, anchors: Floats) -> Floats:
            crop, matrix = frame.crop(image, anchors)
            shown = view.image(crop)
            slots = np.concatenate([m.fit(shown, boxes)[1][0].reshape(-1, 2) for m in models])
            return to_photo(view.to_crop(mean_of_repeats @ slots), matrix)

        return fit


class Plain:
    """What LBF is shown of an object with mirror pairs: the crop as it is."""

    def __init__(self, frame: Frame, mirror: tuple[int, ...]) -> None:
        self.size, self.box, self.mirror = frame.size, frame.box, mirror

    def image(self, crop: Image) -> Image:
        return crop

    def points(self, points: Floats) -> Floats:
        return points

    def to_crop(self, points: Floats) -> Floats:
        return points


class Doubled:
    """An object without mirror pairs, stood on end beside its reflection.

    LBF's flip of such a picture is the same picture, so it learns no mirrored object.
    """

    def __init__(self, frame: Frame, count: int) -> None:
        left, top, width, _ = frame.box
        self.count = count
        self.size = (2 * frame.size[1], frame.size[0])
        self.box = (top, left, self.size[0] - 1 - 2 * top, width)
        self.mirror = (*range(count, 2 * count), *range(count), 2 * count)

    def image(self, crop: Image) -> Image:
        return np.hstack([crop.T, crop.T[:, ::-1]])

    def points(self, points: Floats) -> Floats:
        upright = points[:, ::-1]
        both = np.vstack([upright, upright * [-1, 1] + [self.size[0] - 1, 0]])
        return np.vstack([both, both.mean(axis=0)])

    def to_crop(self, points: Floats) -> Floats:
        reflected = points[self.count : -1] * [-1, 1] + [self.size[0] - 1, 0]
        return (points[: self.count] + reflected)[:, ::-1] / 2


def build_trainer() -> None:
    if TRAINER.exists() and TRAINER.stat().st_mtime > SOURCE.stat().st_mtime:
        return
    OUT.mkdir(exist_ok=True)
    prefix = Path(os.environ.get("OPENCV_PREFIX", "/usr"))
    paths = [f"-I{prefix}/include/opencv4", f"-L{prefix}/lib", f"-Wl,-rpath,{prefix}/lib"]
    command = [os.environ.get("CXX", "c++"), "-O2", "-std=c++17", SOURCE, "-o", TRAINER, *paths]
    subprocess.run([*command, "-lopencv_face", "-lopencv_core"], check=True)


def _view(labels: LabelSet) -> Plain | Doubled:
    frame, scheme = Frame.around(labels), labels.scheme
    return Doubled(frame, scheme.size) if scheme.mirror is None else Plain(frame, scheme.mirror)


def _load(path: Path) -> "cv2.face.Facemark":
    model = cv2.face.createFacemarkLBF()
    quiet = cv2.FileStorage('{"verbose": 0}', cv2.FILE_STORAGE_READ | cv2.FILE_STORAGE_MEMORY)
    model.read(quiet.root())
    model.loadModel(str(path))
    return model

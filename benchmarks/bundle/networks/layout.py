"""Lay out the folder that the networks learn from: each face in a small picture of its own."""

import re
from argparse import ArgumentParser
from collections.abc import Iterable, Iterator
from concurrent.futures import ThreadPoolExecutor
from dataclasses import dataclass
from itertools import chain
from pathlib import Path

import cv2
import numpy as np
from scipy.io import loadmat

from benchmarks.bundle.networks.folder import LARGEST_HALF, SIDE, TEST_FACES, Source
from benchmarks.bundle.networks.repeats import write_repeats
from workbench.core.networks.crop import FaceCrop
from workbench.core.shape.geometry import to_complex, to_pairs

# Labelled faces are few and must stay sharp.
LABELLED_QUALITY, QUALITY = 86, 72
UTK_STRIDE, CFP_FRONTAL = 3, 4


@dataclass(frozen=True)
class Photo:
    path: Path
    subject: str
    centre: complex = 0j
    half: float = 0.0  # 0 for a scene
    points: np.ndarray | None = None

    @staticmethod
    def labelled(path: Path, subject: str, points: np.ndarray) -> "Photo":
        crop = FaceCrop().around(points)
        return Photo(path, subject, crop.shift, crop.scale, to_complex(points))


def table(folder: Path, name: str = "train.csv", prefix: str = "") -> Iterator[Photo]:
    for image, subject, *numbers in np.loadtxt(folder / name, str, delimiter=",", skiprows=1):
        if Path(image).name.startswith(prefix):
            yield Photo.labelled(folder / image, subject, np.array(numbers, float).reshape(-1, 2))


def scenes(folder: Path) -> Iterator[Photo]:
    return (Photo(path, path.stem) for path in sorted(folder.iterdir()))


def large_poses(folder: Path) -> Iterator[Photo]:
    paths = {path.stem: path for path in sorted(folder.rglob("IBUG_*.jpg"))}
    for stem, path in sorted(paths.items()):
        points = loadmat(folder / "landmarks" / f"{stem}_pts.mat")["pts_2d"].astype(float) - 1
        yield Photo.labelled(path, stem.rpartition("_")[0], points)


def mtfl(folder: Path) -> Iterator[Photo]:
    for line in (folder / "MTFL" / "training.txt").read_text().splitlines():
        if words := line.replace("\\", "/").split():
            x, y = np.array(words[1:11], float).reshape(2, 5)
            eyes, mouth = (x + 1j * y)[:2], (x + 1j * y)[3:]
            half = 1.4 * max(abs(eyes[1] - eyes[0]), abs(mouth.mean() - eyes.mean()))
            centre = 0.4 * eyes.mean() + 0.6 * mouth.mean()
            yield Photo(folder / "MTFL" / words[0], words[0], centre, half)


def cfp(folder: Path) -> Iterator[Photo]:
    data = folder / "cfp-dataset" / "Data"
    for path in sorted((data / "Images").rglob("*.jpg")):
        name = Path(*path.parts[-3:])
        if path.parent.name == "profile" or int(path.stem) <= CFP_FRONTAL:
            marks = np.loadtxt(data / "Fiducials" / name.with_suffix(".txt"), delimiter=",")
            low, high = marks.min(axis=0), marks.max(axis=0)
            yield Photo(path, name.as_posix(), complex(*(low + high) / 2), 0.7 * (high - low).max())


def utk(folder: Path) -> Iterator[Photo]:
    for path in sorted((folder / "data" / "UTKFace").iterdir())[::UTK_STRIDE]:
        yield Photo(path, path.name, 100 + 120j, 125)


def pointing(folder: Path) -> Iterator[Photo]:
    """People 11 to 15 are the benchmarks'."""
    for path in sorted(folder.rglob("Person*/*.jpg")):
        if int(re.sub(r"\D", "", path.parent.name)) <= 10:
            x, y, _, height = map(float, path.with_suffix(".txt").read_text().split()[-4:])
            yield Photo(path, path.stem, complex(x, y), 0.65 * height)


def _stored(photo: Photo) -> tuple[np.ndarray, np.ndarray, np.ndarray]:
    """The file of the photo's part around the face, with the crop and the points in it."""
    image = cv2.imread(str(photo.path))
    size = np.array(image.shape[1::-1])
    shrink = min(1, LARGEST_HALF / photo.half if photo.half else SIDE / size.min())
    smaller = np.rint(size * shrink).astype(int)
    image = cv2.resize(image, smaller.tolist(), interpolation=cv2.INTER_AREA)
    points = np.full(68, np.nan + 0j) if photo.points is None else photo.points
    places = (to_pairs(np.append(points, photo.centre)) + 0.5) * smaller / size - 0.5
    middle = places[-1] if photo.half else smaller / 2
    reach = min(SIDE, round(2 * SIDE * photo.half * shrink / LARGEST_HALF) or SIDE)
    left, top = corner = np.maximum(np.minimum(middle - reach / 2, smaller - reach), 0).astype(int)
    quality = QUALITY if photo.points is None else LABELLED_QUALITY
    part = image[top : top + reach, left : left + reach]
    file = cv2.imencode(".webp", part, [cv2.IMWRITE_WEBP_QUALITY, quality])[1]
    places = to_complex(places - corner)
    return file, np.array([places[-1], photo.half * shrink]), places[:-1]


def source_of(photos: Iterable[Photo]) -> Source:
    photos = list(photos)
    with ThreadPoolExecutor() as threads:
        files, crops, points = zip(*threads.map(_stored, photos), strict=True)
    return Source(
        np.array([each.subject for each in photos]),
        np.concatenate(files),
        np.cumsum([len(each) for each in files]),
        np.array(crops, np.complex64),
        np.array(points, np.complex64),
    )


def lay_out(data: Path, folder: Path, photos: Path | None = None) -> None:
    """Without the further `photos`, only what `open68` needs."""
    sources = {"open-scenes": scenes(data / "open" / "scenes")}
    for name in ("fairface", "london", "pointing"):
        sources[f"open-{name}"] = table(data / "open", prefix=name)
    sources[TEST_FACES] = chain(*(table(data / name, "test.csv") for name in ("300w", "indoor")))
    if photos:
        sources |= {"300w": table(data / "300w"), "scenes": scenes(data / "scenes" / "train")}
        readers = {"300w-lp": large_poses, "mtfl": mtfl, "cfp": cfp, "utk": utk}
        sources |= {name: read(photos / name) for name, read in readers.items()}
        sources["pointing"] = pointing(photos / "pointing")
    folder.mkdir(parents=True, exist_ok=True)
    for name, each in sources.items():
        source = source_of(each)
        source.write(folder, name)
        print(f"{name}: {len(source.ends)} pictures, {len(source.files) / 1e6:.0f} MB", flush=True)
    write_repeats(folder)


if __name__ == "__main__":
    parser = ArgumentParser(description=__doc__)
    parser.add_argument("data", type=Path, help="the folder that holds the data sets")
    parser.add_argument("folder", type=Path, help="the folder to make")
    parser.add_argument("--photos", type=Path, help="holds 300w-lp, mtfl, cfp, utk and pointing")
    lay_out(**vars(parser.parse_args()))

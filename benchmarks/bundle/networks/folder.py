"""The training folder: one file for each source of faces or scenes. Points are complex pixels."""

import zlib
from concurrent.futures import ThreadPoolExecutor
from dataclasses import dataclass, replace
from pathlib import Path

import cv2
import numpy as np

# A picture is at most SIDE pixels wide and high, and its face's crop at most twice LARGEST_HALF.
SIDE, LARGEST_HALF = 320, 92
# The share of the draws that each source of faces gets, and the scenes that go with them.
MIXES = {
    "teacher": ({"300w": 0.68, "300w-lp": 0.32}, "scenes"),
    "ibug68": (
        {"300w": 0.27, "300w-lp": 0.07, "mtfl": 0.33, "cfp": 0.17, "utk": 0.11, "pointing": 0.05},
        "scenes",
    ),
    "open68": ({"open-fairface": 0.47, "open-london": 0.2, "open-pointing": 0.33}, "open-scenes"),
}
UNLABELLED = ("mtfl", "cfp", "utk", "pointing")
# The share of each source that is kept: those faces on which the teacher's readings agree best.
SURE_SHARE = 0.92
# The test faces are there only so that their repeats can be listed.
TEST_FACES, REPEATS = "test-faces", "repeats.txt"


def is_held_out(subject: str) -> bool:
    """A tenth of the subjects, which no network sees: the rest of a model is tuned on them."""
    return zlib.crc32(subject.encode()) % 10 == 0


@dataclass(frozen=True)
class Source:
    subjects: np.ndarray  # (k,) text
    files: np.ndarray  # the bytes of k WebP files in a row
    ends: np.ndarray  # (k,) where each of them ends
    crops: np.ndarray  # (k, 2): the rough centre and half-width of each face's crop
    points: np.ndarray  # (k, 68); NaN until the teacher has labelled them, or where it is unsure

    @staticmethod
    def read(folder: Path, name: str) -> "Source":
        with np.load(folder / f"{name}.npz") as arrays:
            source = Source(**arrays)
        if name in UNLABELLED and (folder / "labels.npz").exists():
            with np.load(folder / "labels.npz") as labels:
                scatter = labels[f"{name}-scatter"][:, None]
                is_sure = scatter <= np.quantile(scatter, SURE_SHARE)
                source = replace(source, points=np.where(is_sure, labels[name], np.nan))
        return source

    def write(self, folder: Path, name: str) -> None:
        np.savez_compressed(folder / f"{name}.npz", **vars(self))

    def pictures(self, rows) -> list[np.ndarray]:
        """RGB."""
        starts = np.append(0, self.ends)

        def decoded(row: int) -> np.ndarray:
            return cv2.imdecode(self.files[starts[row] : starts[row + 1]], cv2.IMREAD_COLOR_RGB)

        with ThreadPoolExecutor() as threads:
            return list(threads.map(decoded, rows))

    def usable(self, folder: Path, held_out: bool = False) -> np.ndarray:
        """The rows that have points and repeat no test photo."""
        repeats = set((folder / REPEATS).read_text().splitlines())
        wanted = [is_held_out(each) == held_out and each not in repeats for each in self.subjects]
        return np.flatnonzero(wanted & np.isfinite(self.points).all(axis=1))

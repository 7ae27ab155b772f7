"""Lists the training faces that repeat a test photo, so that no network learns from them."""

from pathlib import Path

import cv2
import numpy as np

from benchmarks.bundle.networks.folder import MIXES, REPEATS, TEST_FACES, Source
from workbench.core.shape.geometry import Similarity, to_pairs

SIDE = 40
# The correlation from which two faces are taken for one photo. It errs toward leaving faces out.
SAME = 0.8
INNER = slice(17, None)


def _detail(picture: np.ndarray, points: np.ndarray, mean: np.ndarray) -> np.ndarray:
    """The face's finer detail, aligned by its inner points."""
    to_photo = Similarity.between(3 * mean[INNER], to_pairs(points)[INNER]).matrix
    flags, grey = cv2.INTER_LINEAR | cv2.WARP_INVERSE_MAP, cv2.cvtColor(picture, cv2.COLOR_RGB2GRAY)
    face = cv2.warpAffine(grey, to_photo, (3 * SIDE,) * 2, flags=flags, borderMode=1)
    face = cv2.resize(face.astype(np.float32), (SIDE, SIDE), interpolation=cv2.INTER_AREA)
    return cv2.GaussianBlur(face, (0, 0), 0.7) - cv2.GaussianBlur(face, (0, 0), 3)


def _details(source: Source, rows: np.ndarray, mean: np.ndarray) -> np.ndarray:
    faces = zip(source.pictures(rows), source.points[rows], strict=True)
    return np.array([_detail(*each, mean) for each in faces]).reshape(-1, SIDE, SIDE)


def _particular(details: np.ndarray, common: np.ndarray) -> np.ndarray:
    """Unit vectors without what all faces share, which would make strangers alike."""
    rest = details.reshape(-1, SIDE**2)
    rest = rest - rest @ common.T @ common
    return rest / (np.linalg.norm(rest, axis=1, keepdims=True) + 1e-6)


def find_repeats(folder: Path) -> set[str]:
    """The subjects, among those with points, that match a test face or its mirror image."""
    tests = Source.read(folder, TEST_FACES)
    mean = np.mean((tests.points - tests.crops[:, :1]) / tests.crops[:, 1:], axis=0)
    mean = to_pairs((1.1 * mean + 1 + 1j) * SIDE / 2 - 0.17 - 0.17j)
    known = _details(tests, np.arange(len(tests.ends)), mean)
    known = np.concatenate([known, known[..., ::-1]]).reshape(-1, SIDE**2)
    common = np.linalg.svd(_particular(known, known[:0]), full_matrices=False)[2][:4]
    known, found = _particular(known, common), set()
    for name in MIXES["ibug68"][0]:
        if (folder / f"{name}.npz").exists():
            source = Source.read(folder, name)
            labelled = np.flatnonzero(np.isfinite(source.points).all(axis=1))
            for rows in np.array_split(labelled, len(labelled) // 1000 + 1):
                likeness = _particular(_details(source, rows, mean), common) @ known.T
                found.update(source.subjects[rows[likeness.max(axis=1) > SAME]].tolist())
    return found


def write_repeats(folder: Path) -> None:
    found = find_repeats(folder)
    (folder / REPEATS).write_text("".join(f"{subject}\n" for subject in sorted(found)))
    print(f"{len(found)} subjects repeat a test photo", flush=True)

"""Head pose: its signs on `poses`, its yaw on 300W-LP, millimetres in a clip, and its speed."""

import subprocess
import sys
import time
from argparse import ArgumentParser
from collections import defaultdict
from csv import DictReader
from dataclasses import replace
from pathlib import Path
from tempfile import TemporaryDirectory

import numpy as np
from scipy.io import loadmat
from scipy.linalg import orthogonal_procrustes
from threadpoolctl import threadpool_limits

import workbench
from benchmarks.support.tables import Goal, figure, print_table
from workbench.analysis import Specimens, measure_table
from workbench.analysis.known_distance import scaled_by
from workbench.core.scale import Scale
from workbench.io.heads import head_of
from workbench.io.schemes import load_scheme, typical_shape

WORKBENCH = "from workbench.cli.main import main; main()"
MANY = 100_000
FEWEST_FRAMES = 10


def signs(folder: Path, model):
    """Pointing'04's pan is positive toward the image's left."""
    told, found = [], []
    with (folder / "test.csv").open(newline="") as file:
        for row in DictReader(file):
            told.append([-float(row["pan"]), float(row["tilt"])])
            middle = np.array([float(row["box_x"]), float(row["box_y"])])
            poses = [
                workbench.head_pose(fit.points, model.scheme)
                for fit in workbench.find_faces(workbench.read_image(folder / row["image"]), model)
                if np.linalg.norm(fit.points.mean(axis=0) - middle) < float(row["box_height"])
            ]
            found.append(poses[0][:2] if poses else [np.nan, np.nan])
    told, found = np.array(told), np.array(found)
    yield "`poses`: faces with a pose", figure(100 * np.isfinite(found[:, 0]).mean(), None, 1, "%")
    for axis, name in enumerate(("yaw", "pitch")):
        counted = (np.abs(told[:, axis]) >= 30) & np.isfinite(found[:, axis])
        share = 100 * np.mean(told[counted, axis] * found[counted, axis] > 0)
        title = f"The sign of {name} right, of {counted.sum()} such faces at 30° or more"
        yield title, figure(share, Goal(least=98, unit="%"), 1)


def true_yaws(views: np.ndarray) -> np.ndarray:
    """Of (k, 68, 2) views of one rigid face, by Tomasi and Kanade's factorisation.

    The standard head only says which way is the front.
    """
    centred = (views - views.mean(axis=1, keepdims=True)) * [1, -1]
    left, sizes, right = np.linalg.svd(centred.mT.reshape(-1, 68), full_matrices=False)
    cameras, shape = left[:, :3].reshape(-1, 2, 3), sizes[:3, None] * right[:3]
    products = np.einsum("kai,kbj->abkij", cameras, cameras)
    conditions = np.vstack([products[0, 0] - products[1, 1], products[0, 1] + products[1, 0]])
    upper = np.triu_indices(3)
    metric = np.zeros((3, 3))
    metric[upper] = np.linalg.svd((conditions * (2 - np.eye(3)))[:, *upper])[2][-1]
    metric += np.triu(metric, 1).T
    root = np.linalg.cholesky(metric * np.sign(metric.trace()))
    mean = head_of(load_scheme("ibug68")).mean
    to_head = orthogonal_procrustes(np.linalg.solve(root, shape).T, mean - mean.mean(axis=0))[0]
    across = (cameras @ root @ to_head)[:, 0]
    return np.degrees(np.arcsin(across[:, 2] / np.linalg.norm(across, axis=1)))


def yaws(folder: Path):
    faces = defaultdict(list)
    for path in sorted(folder.glob("*_pts.mat")):
        faces[path.name.rsplit("_", 2)[0]].append(loadmat(path))
    truth = np.concatenate([true_yaws(np.array([m["pts_3d"] for m in f])) for f in faces.values()])
    found = workbench.head_pose([each["pts_2d"] for face in faces.values() for each in face])[:, 0]
    for title, chosen in (("all", np.abs(truth) >= 0), ("beyond 60°", np.abs(truth) > 60)):
        error = np.abs(found - truth)[chosen].mean()
        yield f"300W-LP's labels, {title} ({chosen.sum():,}): error of yaw", figure(error, unit="°")


def millimetres(clip: Path, model: str):
    with TemporaryDirectory() as folder:
        table = Path(folder) / "fits.csv"
        command = ["fit", str(clip), "-o", str(table), "--model", model]
        subprocess.run([sys.executable, "-c", WORKBENCH, *command], check=True)
        fits = Specimens.of(workbench.read_labels(table))
    for name, track in fits.groups("track").items():
        pixels = measure_table(track)
        faces = scaled_by(track.faces, track.scheme, "pupil_distance", Scale(63, "mm"))
        values = measure_table(replace(track, faces=tuple(faces)))
        if (chosen := np.abs(values["yaw"]) < 45).sum() < FEWEST_FRAMES:
            continue
        heights = {
            "without allowing for the turn": pixels["upper_face_height"] / pixels["pupil_distance"],
            "`upper_face_height`": values["upper_face_height"],
            "`frontal_upper_face_height`": values["frontal_upper_face_height"],
        }
        for (title, height), goal in zip(
            heights.items(), [None, None, Goal(2, unit="%")], strict=True
        ):
            spread = 100 * np.nanstd(height[chosen]) / np.nanmean(height[chosen])
            yield f"Track {name}, {chosen.sum()} frames: {title}", figure(spread, goal, unit="%")


def speed():
    points = typical_shape("ibug68") + np.random.default_rng(0).normal(size=(MANY, 68, 2))
    started = time.process_time()
    workbench.head_pose(points)
    yield f"The poses of {MANY:,} faces", figure(time.process_time() - started, None, 1, " s")


def main() -> None:
    parser = ArgumentParser(description=__doc__)
    parser.add_argument("data", type=Path, help="the folder that holds the data sets")
    parser.add_argument("--model", default="ibug68")
    parser.add_argument("--turned", type=Path, help="a folder of 300W-LP's *_pts.mat files")
    parser.add_argument("--only", choices=("signs", "yaws", "millimetres", "speed"))
    options = parser.parse_args()
    threadpool_limits(1)
    parts = {
        "signs": signs(options.data / "poses", workbench.load_model(options.model)),
        "yaws": yaws(options.turned) if options.turned else (),
        "millimetres": millimetres(options.data / "video" / "two-heads.gif", options.model),
        "speed": speed(),
    }
    rows = [row for name, part in parts.items() if options.only in (None, name) for row in part]
    print_table("Head pose", ({"": title, "Figure": text} for title, text in rows))


if __name__ == "__main__":
    main()

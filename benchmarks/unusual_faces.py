"""Whether a fit follows the picture where that is unusual, and what teaching and pins do to it.

The data folder holds indoor, poses, london, flywings, scenes/test and video/blinks.
"""

from argparse import ArgumentParser
from csv import DictReader
from dataclasses import replace
from pathlib import Path

import cv2
import numpy as np
from threadpoolctl import threadpool_limits

import workbench
from benchmarks.contestants.ours import the_trunk
from benchmarks.support.datasets import DataSet, drawn
from benchmarks.support.tables import Goal, figure, print_table
from workbench import Pyramid, find_faces, load_model, read_image, read_labels
from workbench.core.shape.geometry import lengths, radius, to_pairs
from workbench.evaluation.metrics import FOUND_WITHIN, relative_error, span
from workbench.evaluation.runner import evaluate
from workbench.training.trainer import TrainingOptions, train_model

BLINKS = Path(__file__).parent / "support" / "blinks.csv"
OPEN_SMILE = 0.08  # eye distances between the lips
HARDEST, PINS_A_FACE = 20, 8
PUSH, PUSH_REACH = 0.05, 0.3  # radii


def percent(share: float, most: float | None = None, least: float | None = None) -> str:
    return figure(100 * share, Goal(most, least, "%") if most or least else None, 1, "%")


def rows_of(path: Path) -> list[dict[str, str]]:
    with path.open(newline="") as file:
        return list(DictReader(file))


def found_in_poses(data: Path, model) -> tuple[np.ndarray, np.ndarray]:
    """Each photo's nominal yaw, and whether a fit lies on its head and is about as tall."""
    yaws, found = [], []
    for row in rows_of(data / "poses" / "test.csv"):
        middle, height = (float(row["box_x"]), float(row["box_y"])), float(row["box_height"])
        fits = find_faces(read_image(data / "poses" / row["image"]), model)
        yaws.append(abs(float(row["pan"])))
        found.append(
            any(
                lengths(each.points.mean(axis=0) - middle) < 0.5 * height
                and 0.4 < np.ptp(each.points[:, 1]) / height < 1.5
                for each in fits
            )
        )
    return np.array(yaws), np.array(found)


def profiles(data: Path):
    yaws, found = found_in_poses(data, load_model())
    yield "Found at a yaw below 30°", percent(found[yaws < 30].mean())
    yield "At 30 to 60°", percent(found[(yaws >= 30) & (yaws <= 60)].mean(), least=95)
    yield "Beyond 60°", percent(found[yaws > 60].mean(), least=80)


def open68(data: Path):
    model, london = load_model("open68"), DataSet.read(data / "london").test
    (yaws, found), errors = found_in_poses(data, model), []
    for path, face in london.faces():
        anchors, fits = london.scheme.anchors_of(face.points), find_faces(read_image(path), model)
        errors.append(min((relative_error(f.anchors, anchors, anchors) for f in fits), default=99))
    yield "`open68`: found on London", percent(np.mean(np.less(errors, FOUND_WITHIN)), least=99)
    yield "On `poses` up to 30°", percent(found[yaws <= 30].mean(), least=99)
    false = [len(find_faces(read_image(path), model)) for path in (data / "scenes/test").iterdir()]
    yield "Faces found in a scene", figure(np.mean(false), Goal(0.1), 3)


def eye_openings(points: np.ndarray) -> np.ndarray:
    """Of the image's left and right eye; never below 0."""
    return (points[[41, 40, 47, 46]] - points[[37, 38, 43, 44]])[:, 1].reshape(2, 2).mean(1).clip(0)


def shut_eyes(data: Path):
    """In each blink, the frame whose eyes differ most from the open ones shortly before it."""
    model, both, alone = load_model(), [], []
    for row in rows_of(BLINKS):
        clip = workbench.open_clip(data / "video" / "blinks" / row["image"])
        first, last = int(row["first"]), int(row["last"])
        before = clip[max(first - 3, 0)]
        points = find_faces(before, model)[0].points
        masks = [np.zeros(before.shape[:2], np.float32) for _ in range(2)]
        for mask, eye in zip(masks, (points[36:42], points[42:48]), strict=True):
            axes = np.rint(np.ptp(eye[:, 0]) * np.array([0.9, 0.55])).astype(int).tolist()
            cv2.ellipse(
                mask, np.rint(eye.mean(axis=0)).astype(int).tolist(), axes, 0, 0, 360, 1, -1
            )
        frames = [clip[number] for number in range(first, last + 1)]
        shut = max(frames, key=lambda at: np.vdot(cv2.absdiff(at, before).sum(2), sum(masks)))
        both += [*eye_openings(find_faces(shut, model)[0].points) / eye_openings(points)]
        for side, mask in enumerate(masks):
            mask = cv2.GaussianBlur(mask, (0, 0), 1)
            wink = cv2.blendLinear(shut, before, mask, 1 - mask)
            alone.append(
                (eye_openings(find_faces(wink, model)[0].points) / eye_openings(points))[side]
            )
    yield "A shut eye's opening, beside an open one: median", percent(np.median(alone), 20)
    yield "With the other shut too", percent(np.median(both), 20)


def smiles(data: Path):
    """Opening and width of London's smiles, by models that saw only neutral faces."""
    theirs, train = load_model("ibug68"), DataSet.read(data / "london").train
    photos = [read_image(path) for path in sorted((data / "london" / "smiling").iterdir())]

    def mouths(model, pairs) -> np.ndarray:
        fits = [find_faces(photo, model)[0] for photo in photos]
        return np.array(
            [lengths(np.diff(f.points[pairs], axis=1))[:, 0] / span(f.anchors) for f in fits]
        )

    usual = mouths(theirs, np.array([[62, 66], [48, 54]]))
    is_open = usual[:, 0] > OPEN_SMILE
    taught = train_model(drawn(train, 10, 0))
    for name, model in (("`frl189`", load_model("frl189")), ("189 points from 10", taught)):
        ours = mouths(model, np.array([[96, 101], [87, 93]]))
        opening, width = np.mean(ours[is_open] / usual[is_open], axis=0)
        title = f"{name} on {is_open.sum()} open smiles: the opening over `ibug68`'s"
        yield title, figure(opening, Goal(1.25, 0.8))
        yield f"{name}: the width", figure(width, Goal(1.06, 0.94))


def teaching(data: Path):
    model = load_model()
    indoor = read_labels(data / "indoor" / "test.csv", scheme=model.scheme)
    (before,) = evaluate(model, indoor, stages=False).runs
    others, hardest = np.split(np.argsort(before.errors), [-HARDEST])
    taught = train_model(replace(indoor, images=tuple(indoor.images[at] for at in hardest)))
    (after,) = evaluate(taught, indoor, stages=False).runs
    change = after.errors[others].mean() / before.errors[others].mean() - 1
    yield (
        f"Taught the {HARDEST} hardest faces of indoor: the others' error rises by",
        percent(change, 2),
    )
    errors = before.errors[hardest].mean(), taught.info.cross_validated_error
    yield "Their own error: before, and cross-validated", "{:.2f}, {:.2f}".format(*errors)


def pins(data: Path):
    """Each face's worst point, and others at random, are pinned where they belong."""
    model, rng, harms = load_model(), np.random.default_rng(0), []
    for path, face in read_labels(data / "indoor" / "test.csv").faces():
        photo, anchors = Pyramid(read_image(path)), model.scheme.anchors_of(face.points)
        before = lengths(model.fit(photo, anchors).points - face.points)
        for point in (before.argmax(), *rng.choice(68, PINS_A_FACE - 1, replace=False)):
            after = model.fit(photo, anchors, {point: face.points[point]}).points
            harms.append((lengths(after - face.points) - before).max() / span(anchors))
    share = np.mean(np.greater(harms, 0.1))
    yield "True pins that put some point 10% of the eye distance further off", percent(share, 1.5)
    yield "The worst", percent(max(harms), 35)


def pushed(image: np.ndarray, centre: np.ndarray, push: np.ndarray, reach: float) -> np.ndarray:
    """What lay at the centre moves by the push, and what lay around it by less."""
    places = np.indices(image.shape[:2], np.float32)[::-1].transpose(1, 2, 0)
    shares = np.exp(-0.5 * (lengths(places - centre - push) / reach) ** 2)[..., None]
    return cv2.remap(image, (places - shares * push).astype(np.float32), None, cv2.INTER_LINEAR)


def wings(data: Path):
    wings, rng, followed = DataSet.read(data / "flywings"), np.random.default_rng(0), []
    for draw in range(3):
        model = train_model(
            drawn(wings.train, 3, draw), TrainingOptions(seed=draw, trunk=the_trunk)
        )
        for path, face in list(wings.test.faces())[draw::3]:
            image, anchors = read_image(path), model.scheme.anchors_of(face.points)
            plain, size = model.fit(image, anchors).points, radius(face.points)
            for point, place in enumerate(face.points):
                push = PUSH * size * to_pairs(np.exp(2j * np.pi * rng.random()))
                moved = model.fit(pushed(image, place, push, PUSH_REACH / 2 * size), anchors).points
                followed.append((moved - plain)[point] @ push / (push @ push))
    title = "Wings from 3: the share that is followed of a push of 5% of the radius"
    yield title, figure(np.mean(followed), Goal(least=0.85))


PARTS = {
    each.__name__: each for each in (profiles, open68, shut_eyes, smiles, teaching, pins, wings)
}


def main() -> None:
    parser = ArgumentParser(description=__doc__)
    parser.add_argument("data", type=Path, help="the folder that holds the data sets")
    parser.add_argument("--only", nargs="+", choices=PARTS, default=PARTS)
    options = parser.parse_args()
    threadpool_limits(1)
    for name in options.only:
        print_table(name, ({"What": k, "Result": v} for k, v in PARTS[name](options.data)))


if __name__ == "__main__":
    main()

"""Faces with a known pose, made with SciPy's rotations from the bundled head's own file."""

import numpy as np
from scipy.spatial.transform import Rotation

from workbench.io.files import bundled_folder

HEAD = dict(np.load(bundled_folder("resources") / "heads" / "head68.npz"))
PUPILS = 10 * np.linalg.norm(HEAD["mean"][36:42].mean(axis=0) - HEAD["mean"][42:48].mean(axis=0))


def person(seed, **expressions):
    names = list(HEAD["expression_names"])
    shape = HEAD["mean"] + np.tensordot(
        np.random.default_rng(seed).normal(size=100), HEAD["identity"], 1
    )
    return shape + sum(by * HEAD["expression"][names.index(n)] for n, by in expressions.items())


def turned(yaw=0, pitch=0, roll=0, shape=HEAD["mean"]):
    """At 10 pixels a cm. The head turns, then nods, then leans."""
    rotation = Rotation.from_euler("YXZ", [yaw, -pitch, -roll], degrees=True)
    return rotation.apply(np.array(shape, float))[:, :2] * [10, -10] + 200

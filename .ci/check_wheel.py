"""Run outside the checkout: the installed product finds its models and samples, and fits."""

import subprocess
import sys
from pathlib import Path

import workbench
from workbench.io.files import bundled_folder

samples = bundled_folder("sample_data")
assert samples.is_relative_to(Path(sys.prefix).resolve()), f"{samples} is not the installed copy"
for model, points in (("ibug68", 68), ("open68", 68), ("frl189", 189)):
    photo, table = samples / "astronaut.jpg", f"{model}.csv"
    subprocess.run(["workbench", "fit", photo, "--model", model, "-o", table], check=True)
    [(_, face)] = workbench.read_labels(table).faces()
    assert face.points.shape == (points, 2)
    assert abs(workbench.head_pose(face.points)[0]) < 20
assert len(workbench.read_labels(samples / "synthetic" / "labels.csv").images) == 20
print("The wheel works.")

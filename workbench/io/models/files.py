"""Model files: an `.npz` of plain arrays with a JSON header. Opening one runs no code."""

import json
import zipfile
from functools import cache, partial
from io import BytesIO
from os import PathLike
from pathlib import Path

import numpy as np

from workbench.core.errors import WorkbenchError
from workbench.core.model import Model
from workbench.core.scheme import Scheme
from workbench.io.arrays import read_array
from workbench.io.files import atomic_write, bundled_folder
from workbench.io.limits import MEGABYTE
from workbench.io.models.migrations import MIGRATIONS, Stored
from workbench.io.models.parts import assemble, flatten
from workbench.io.versions import current_version, migrated

DEFAULT_MODEL = "ibug68"
# It has no research terms, so its finder may serve any face model.
OPEN_MODEL = "open68"
FORMAT = "landmark-workbench-model"
MAX_MODEL_BYTES = 500 * MEGABYTE
MAX_HEADER_BYTES = 20 * MEGABYTE


def bundled_models() -> tuple[str, ...]:
    names = (path.stem for path in (bundled_folder("resources") / "models").glob("*.npz"))
    return tuple(sorted(names, key=lambda name: (name != DEFAULT_MODEL, name)))


def save_model(model: Model, path: str | PathLike[str]) -> None:
    """The same model always gives the same bytes. One that would not load is not written."""
    parts, arrays = flatten(model)
    header = json.dumps({"format": FORMAT, "version": current_version(MIGRATIONS), "parts": parts})
    arrays = {"header": np.frombuffer(header.encode(), np.uint8), **arrays}
    with zipfile.ZipFile(content := BytesIO(), "w") as archive:
        for name, array in arrays.items():
            entry = zipfile.ZipInfo(f"{name}.npy")
            entry.compress_type = zipfile.ZIP_DEFLATED
            with archive.open(entry, "w") as member:
                np.save(member, np.ascontiguousarray(array), allow_pickle=False)
    try:
        _load_file(Path(path), content)
    except WorkbenchError as error:
        raise WorkbenchError(f"Not written, since it would not load: {error}") from error
    with atomic_write(Path(path)) as file:
        file.write(content.getbuffer())


def load_model(name_or_path: str | PathLike[str] = DEFAULT_MODEL) -> Model:
    """A bundled model by name, or a model file."""
    if isinstance(name_or_path, str) and name_or_path.lower() in bundled_models():
        return _load_bundled(name_or_path.lower())
    path = Path(name_or_path)
    if not path.is_file():
        names = ", ".join(bundled_models())
        raise WorkbenchError(f"{path}: no such model file; the bundled models are {names}")
    return _load_file(path)


def bundled_model_for(scheme: Scheme) -> Model:
    """The bundled model of this scheme, or else the default one."""
    models = map(load_model, bundled_models())
    return next((each for each in models if scheme.has_points_of(each.scheme)), load_model())


@cache
def _load_bundled(name: str) -> Model:
    return _load_file(bundled_folder("resources") / "models" / f"{name}.npz")


def _load_file(path: Path, content: BytesIO | None = None) -> Model:
    keep_scratch_memory()
    try:
        with zipfile.ZipFile(content or path) as archive:
            model = _read_archive(archive)
        # Parts that do not fit together fail here, where the file can be named.
        blank = np.zeros((model.frame.rows, model.frame.columns), np.uint8)
        model.shape.weights_of(model.fit(blank, model.frame.anchors).points)
    except WorkbenchError as error:
        raise WorkbenchError(f"{path}: {error}") from error
    except OSError as error:
        raise WorkbenchError(f"{path}: cannot be read: {error.strerror or error}") from error
    except Exception as error:  # damage can surface as almost any error of zip, JSON or NumPy
        raise WorkbenchError(f"{path}: damaged, or not a model file ({error})") from error
    return model


def _read_archive(archive: zipfile.ZipFile) -> Model:
    if sum(entry.file_size for entry in archive.infolist()) > MAX_MODEL_BYTES:
        raise WorkbenchError(f"unpacks to more than the limit of {MAX_MODEL_BYTES // MEGABYTE} MB")
    if archive.getinfo("header.npy").file_size > MAX_HEADER_BYTES:
        raise WorkbenchError(f"its header is over the limit of {MAX_HEADER_BYTES // MEGABYTE} MB")
    header = json.loads(read_array(archive, "header").tobytes())
    if header["format"] != FORMAT:
        raise WorkbenchError("not a model file")
    stored = Stored(header["parts"], partial(read_array, archive))
    return assemble(*migrated(stored, header["version"], MIGRATIONS))


def keep_scratch_memory() -> None:
    """Have the C allocator keep freed megabytes, where it would hand them back at once.

    glibc raises its threshold for that to the largest block freed so far. Without this, a third of
    a fit's time goes to page faults on the same few megabytes.
    """
    np.empty(30_000_000, np.uint8)

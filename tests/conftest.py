import os
from importlib.util import find_spec
from pathlib import Path

import pytest

os.environ["QT_QPA_PLATFORM"] = "offscreen"
if os.name == "nt":  # there Qt finds no fonts without a display, and lays out boxes instead
    fonts = Path(find_spec("matplotlib").origin).parent / "mpl-data" / "fonts" / "ttf"
    os.environ.setdefault("QT_QPA_FONTDIR", str(fonts))
# Tests run side by side, and their matrices are too small to gain from more threads.
os.environ.setdefault("OPENBLAS_NUM_THREADS", "1")

ROOT = Path(__file__).resolve().parent.parent


@pytest.fixture(autouse=True)
def private_user_folders(tmp_path_factory, monkeypatch):
    """No test reads or changes the settings and unnamed projects of whoever runs it."""
    monkeypatch.setenv("WORKBENCH_HOME", str(tmp_path_factory.mktemp("home")))
    monkeypatch.setenv("WORKBENCH_TRUNK", "none")  # nor goes online, unless it asks for `trunk`


@pytest.fixture(scope="session")
def trunk_path():
    from workbench.core.errors import WorkbenchError
    from workbench.io.models.trunk import fetch_trunk, fetched_trunk

    if known := fetched_trunk():
        return Path(known)
    if not os.environ.get("WORKBENCH_FETCH"):
        pytest.skip("the pretrained trunk is absent; WORKBENCH_FETCH=1 lets the tests fetch it")
    try:
        return fetch_trunk()
    except WorkbenchError as error:
        pytest.skip(str(error))


@pytest.fixture
def ignoring_case(monkeypatch):
    """Files answer to their names in any letter case, as on Windows and macOS."""
    stat = os.stat

    def any_case(path, **options):
        if isinstance(path, str | Path):
            found = Path(Path(path).absolute().anchor)
            for part in Path(path).absolute().parts[1:]:
                names = os.listdir(found) if os.access(found, os.X_OK) else []  # noqa: PTH208
                found /= next((name for name in names if name.lower() == part.lower()), part)
            path = found
        return stat(path, **options)

    monkeypatch.setattr(os, "stat", any_case)


@pytest.fixture(scope="session")
def real_data():
    folder = Path(os.environ.get("WORKBENCH_DATA", ROOT.parent / "shared" / "data"))
    if not folder.is_dir():
        pytest.skip("the labelled data sets are absent; WORKBENCH_DATA names their folder")
    return folder


@pytest.fixture(scope="session")
def model():
    import workbench

    return workbench.load_model("ibug68")


@pytest.fixture(scope="session")
def portrait_path():
    return ROOT / "sample_data" / "astronaut.jpg"


@pytest.fixture(scope="session")
def portrait(portrait_path):
    import workbench

    return workbench.read_image(portrait_path)


@pytest.fixture(scope="session")
def heads(model, portrait_path):
    """Two portraits with their points, to be moved through made-up clips."""
    import workbench

    photos = [workbench.read_image(each) for each in sorted(portrait_path.parent.glob("*.jpg"))]
    return [(photo, workbench.find_faces(photo, model)[0].points) for photo in photos]

import io
import tracemalloc
import zipfile
from pathlib import Path

import numpy as np
import pytest

from workbench import Pyramid, WorkbenchError
from workbench.io.responses import ResponseFolder, read_responses

VALUES = np.eye(20, dtype=np.float32)[[2, 9, 16]].reshape(3, 4, 5)
PEAKS = np.array([[2, 0], [4, 1], [1, 3]])


def peaks(maps):
    return maps.objects((4, 5))[0].peaks


@pytest.mark.parametrize("save", [np.savez, np.savez_compressed])
@pytest.mark.parametrize("values", [VALUES, np.asfortranarray(VALUES), VALUES.astype(">f8")])
def test_files_as_numpy_writes_them(tmp_path, save, values):
    save(
        tmp_path / "a.npz", values=values, to_image=[[2, 0, 1], [0, 2, 1]], notes={"never": "read"}
    )
    assert peaks(read_responses(tmp_path / "a.npz", 3)) == pytest.approx(2 * PEAKS + 1)


class Trap:
    def __init__(self, path):
        self.path = path

    def __reduce__(self):
        return Path.touch, (self.path,)


def claiming(path, name, shape):
    np.savez(path, **({} if name == "values" else {"values": VALUES}))
    header = {"descr": "<f4", "fortran_order": False, "shape": shape}
    np.lib.format.write_array_header_1_0(content := io.BytesIO(), header)
    with zipfile.ZipFile(path, "a") as archive:
        archive.writestr(f"{name}.npy", content.getvalue() + bytes(100))


def cut_short(path):
    np.savez(path, values=VALUES)
    path.write_bytes(path.read_bytes()[:-90])


@pytest.mark.parametrize(
    ("write", "says"),
    [
        (lambda p: np.savez(p, values=np.array([Trap(p.with_name("ran"))])), "pickled"),
        (lambda p: np.savez(p, values=VALUES, to_image=None), "`to_image` must hold numbers"),
        (lambda p: np.savez(p, values=VALUES.astype(str)), "must hold numbers"),
        (lambda p: np.savez(p, VALUES), "no array named `values`; it has `arr_0`"),
        (lambda p: np.savez(p, values=VALUES, toImage=np.eye(2, 3)), "named `to_image`"),
        (lambda p: np.savez(p, values=VALUES[:2]), "has the shape"),
        (lambda p: np.savez(p, values=VALUES * np.nan), "NaN"),
        (lambda p: claiming(p, "values", (3, 10**5, 10**5)), "the limit"),
        (lambda p: claiming(p, "values", (10**6, 3, 2, 2)), "the limit"),
        (lambda p: claiming(p, "values", (3, 5000, 5000)), "cut short"),
        (lambda p: claiming(p, "to_image", (10**9, 2, 3)), "has the shape"),
        (cut_short, "damaged"),
        (lambda p: p.write_bytes(b""), "damaged"),
    ],
)
def test_a_bad_file_is_refused_by_name_in_little_memory(tmp_path, write, says):
    write(path := tmp_path / "a.npz")
    tracemalloc.start()
    try:
        with pytest.raises(WorkbenchError, match=says) as refusal:
            read_responses(path, 3)
        assert tracemalloc.get_traced_memory()[1] < 5_000_000
    finally:
        tracemalloc.stop()
    assert str(refusal.value).startswith(str(path))
    assert not (tmp_path / "ran").exists()


def test_which_file_belongs_to_a_photo(tmp_path):
    owners = {
        "a.jpg": "a.npz",
        "b.jpg": "b.jpg.npz",
        "b.png": "b.npz",
        "v1.2.jpg": "v1.2.npz",
        "one/c.jpg": "one/c.npz",
        "two/c.jpg": "two/c.npz",
        "talk.mp4/talk_000012.png": "talk_000012.npz",
    }
    refused = [
        "d.jpg",
        "d.png",
        "one/e.jpg",
        "two/e.jpg",
        "f.mp4/f_000000.png",
        "f.mov/f_000000.png",
    ]
    for name in (*owners.values(), "d.npz", "e.npz", "f_000000.npz"):
        (tmp_path / "maps" / name).parent.mkdir(parents=True, exist_ok=True)
        (tmp_path / "maps" / name).touch()
    folder = ResponseFolder.of(tmp_path / "maps", [tmp_path / each for each in (*owners, *refused)])
    for photo, name in owners.items():
        assert folder.file_for(tmp_path / photo) == tmp_path / "maps" / name
    for photo in refused:
        with pytest.raises(WorkbenchError, match="could belong to"):
            folder.file_for(tmp_path / photo)
    with pytest.raises(WorkbenchError, match=r"g\.npz: there is no such file"):
        folder.file_for(tmp_path / "g.jpg")


def test_maps_are_read_once_and_again_when_they_are_rewritten(tmp_path):
    folder, photo = ResponseFolder(tmp_path), Pyramid(np.zeros((4, 5)), tmp_path / "a.jpg")
    np.savez(tmp_path / "a.npz", values=VALUES)
    assert folder.maps_of(photo, 3) is folder.maps_of(photo, 3)
    np.savez_compressed(tmp_path / "a.npz", values=VALUES[::-1])
    assert peaks(folder.maps_of(photo, 3)) == pytest.approx(PEAKS[::-1])

import sys

import pytest
from PIL import Image

from workbench.core.errors import WorkbenchError
from workbench.io.folders import find_images
from workbench.io.images import read_image


def test_natural_order_with_subfolders_and_without_hidden_files(tmp_path):
    shown = ["img1.heic", "IMG2.JPG", "img10.png", "day 2/a.tif", "day 10/脸.webp"]
    passed_over = [".a.jpg", "._img1.jpg", ".cache/a.jpg", "__MACOSX/a.jpg", "notes.txt"]
    for name in shown + passed_over:
        (tmp_path / name).parent.mkdir(exist_ok=True)
        (tmp_path / name).touch()
    assert find_images([tmp_path]) == [tmp_path / name for name in shown]


def test_a_photo_is_found_by_content_under_a_wrong_suffix(tmp_path):
    Image.new("L", (4, 4)).save(tmp_path / "scan.dat", "PNG")
    Image.new("L", (4, 4)).save(tmp_path / "replaced.png.bak", "PNG")
    (tmp_path / "P1 notes").write_text("P1 is the first person")
    assert find_images([tmp_path]) == [tmp_path / "scan.dat"]


@pytest.mark.skipif(sys.platform == "win32", reason="a link takes a privilege on Windows")
def test_each_photo_once_even_through_a_loop_of_links(tmp_path, monkeypatch):
    (tmp_path / "a.jpg").touch()
    (tmp_path / "again").symlink_to(tmp_path)
    monkeypatch.chdir(tmp_path)
    found = find_images([".", "a.jpg", "again/a.jpg", "absent.jpg"])
    assert found == [tmp_path / "a.jpg", tmp_path / "absent.jpg"]


def test_a_path_typed_in_another_case_is_spelt_as_on_disk(tmp_path, ignoring_case):
    (tmp_path / "Wings").mkdir()
    (photo := tmp_path / "Wings" / "wing1.JPG").touch()
    assert find_images([tmp_path / "wings" / "WING1.jpg", tmp_path]) == [photo]


def test_a_raw_file_is_no_second_photo(tmp_path):
    for name in ("a.jpg", "a.NEF", "a.thm", "b.dng"):
        Image.new("RGB", (16, 12)).save(tmp_path / name, "TIFF")
    assert [path.name for path in find_images([tmp_path])] == ["a.jpg", "b.dng"]
    with pytest.raises(WorkbenchError, match=r"b\.dng: is a camera's raw file"):
        read_image(tmp_path / "b.dng")

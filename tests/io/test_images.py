import contextlib
import struct
import zlib

import cv2
import numpy as np
import pytest
import tifffile
from numpy.testing import assert_array_equal
from PIL import Image, ImageOps
from PIL.PngImagePlugin import PngInfo

from workbench.core.errors import WorkbenchError
from workbench.io.images import dropped_pages, image_size, read_image, read_thumbnail

LOSSY = {"quality": 95}


def pillow(mode, **options):
    return lambda pixels, path: Image.fromarray(pixels).convert(mode).save(path, **options)


def deep(top, grey=False):
    def save(pixels, path):
        samples = cv2.cvtColor(pixels, cv2.COLOR_RGB2GRAY if grey else cv2.COLOR_RGB2BGR)
        cv2.imwrite(str(path), np.rint(samples * (top / 255)).astype(np.uint16))

    return save


def palette(pixels, path):
    Image.fromarray(pixels).quantize(256).save(path)


KINDS = {
    "a.jpg": pillow("RGB", **LOSSY),
    "cmyk.jpg": pillow("CMYK", **LOSSY),
    "grey.JPEG": pillow("L", **LOSSY),
    "png named.jpg": pillow("RGBA", format="PNG"),
    "照片 é.PNG": pillow("RGB"),
    "no suffix": pillow("RGB", format="PNG"),
    "grey alpha.png": pillow("LA"),
    "palette.png": palette,
    "a.tif": pillow("RGB", compression="tiff_lzw"),
    "cmyk.tif": pillow("CMYK"),
    "float.tif": pillow("F"),
    "a.webp": pillow("RGB", **LOSSY),
    "a.bmp": pillow("RGB"),
    "a.ppm": pillow("RGB"),
    "a.pgm": pillow("L"),
    "a.heic": pillow("RGB", **LOSSY),
    **{
        f"{bits} bits {suffix}": deep(2**bits - 1, grey="grey" in suffix)
        for bits in (12, 16)
        for suffix in ("grey.png", "grey.tif", "grey.pgm", "rgb.png", "rgb.tif", "rgb.ppm")
    },
}


@pytest.fixture(scope="module")
def face(portrait):
    return np.ascontiguousarray(portrait[20:240, 130:310])


@pytest.mark.parametrize("name", KINDS)
def test_every_kind_gives_the_clean_pixels(tmp_path, face, name):
    KINDS[name](face, tmp_path / name)
    found = read_image(tmp_path / name)
    clean = face if found.ndim == 3 else np.array(Image.fromarray(face).convert("L"))
    assert found.dtype == np.uint8 and image_size(tmp_path / name) == (180, 220)
    assert np.abs(found.astype(int) - clean).mean() < (0.1 if "bits" in name else 3)


@pytest.mark.parametrize("name", KINDS)
def test_every_kind_gives_the_same_landmarks(tmp_path, face, model, name):
    KINDS[name](face, tmp_path / name)
    eyes = [(73, 81), (117, 84)]
    shift = model.fit(read_image(tmp_path / name), eyes).points - model.fit(face, eyes).points
    assert np.linalg.norm(shift, axis=1).mean() < 0.3


@pytest.mark.parametrize("suffix", [".jpg", ".png", ".tif", ".webp", ".heic"])
@pytest.mark.parametrize("orientation", range(1, 9))
def test_exif_orientations(tmp_path, face, suffix, orientation):
    stored = Image.fromarray(face[:96, :64])
    stored.getexif()[0x0112] = orientation
    upright = np.array(ImageOps.exif_transpose(stored))
    path = tmp_path / f"a{suffix}"
    stored.save(path, exif=stored.getexif().tobytes(), **({} if suffix == ".tif" else LOSSY))
    before = path.read_bytes()
    assert np.abs(read_image(path).astype(int) - upright).mean() < 3
    assert image_size(path) == upright.shape[1::-1]
    assert read_thumbnail(path, 48).shape[:2] == (upright.shape[0] // 2, upright.shape[1] // 2)
    assert path.read_bytes() == before


@pytest.mark.parametrize("channels", [np.s_[:], 0], ids=["rgb", "grey"])
@pytest.mark.parametrize("orientation", range(1, 9))
def test_exif_orientations_of_16_bit_tiff(tmp_path, face, channels, orientation):
    stored = Image.fromarray(face[..., channels])
    stored.getexif()[0x0112] = orientation
    samples = np.array(stored).astype(np.uint16) * 257
    tifffile.imwrite(tmp_path / "a.tif", samples, extratags=[(0x0112, "H", 1, orientation)])
    assert_array_equal(read_image(tmp_path / "a.tif"), np.array(ImageOps.exif_transpose(stored)))


def test_transparent_parts_are_white(tmp_path):
    Image.fromarray(np.array([[[9, 9, 9, 255], [9, 9, 9, 0]]], np.uint8)).save(tmp_path / "a.png")
    assert_array_equal(read_image(tmp_path / "a.png"), [[[9, 9, 9], [255, 255, 255]]])


@pytest.mark.parametrize("name", ["a.jpg", "palette.png", "a.pgm", "a.bmp", "a.webp", "a.heic"])
def test_a_cut_off_image_gives_its_name_and_the_reason(tmp_path, face, name):
    KINDS[name](face, tmp_path / name)
    (tmp_path / name).write_bytes((tmp_path / name).read_bytes()[:-2000])
    with pytest.raises(WorkbenchError, match=f"{name}: .*damaged"):
        read_image(tmp_path / name)


def test_an_absent_image(tmp_path):
    with pytest.raises(WorkbenchError, match=r"a\.jpg: cannot be read: No such file"):
        read_image(tmp_path / "a.jpg")


@pytest.mark.filterwarnings("ignore")
@pytest.mark.parametrize("name", KINDS)
def test_damage_gives_an_image_or_our_own_error(tmp_path, face, name):
    path, random = tmp_path / name, np.random.default_rng(0)
    KINDS[name](face[:24, :32].copy(), path)
    valid = np.fromfile(path, np.uint8)
    for _ in range(15):
        data = valid.copy()
        data[random.integers(0, min(len(data), 400), 2)] = random.integers(0, 256, 2)
        data.tofile(path)
        with contextlib.suppress(WorkbenchError):
            assert read_image(path).dtype == np.uint8


def png_header(path, width, height):
    def chunk(data):
        return struct.pack(">I", len(data) - 4) + data + struct.pack(">I", zlib.crc32(data))

    header = b"IHDR" + struct.pack(">IIBBBBB", width, height, 8, 0, 0, 0, 0)
    path.write_bytes(b"\x89PNG\r\n\x1a\n" + chunk(header) + chunk(b"IDAT"))
    return path


@pytest.mark.filterwarnings("ignore")
@pytest.mark.parametrize("side", [11_000, 60_000])
def test_too_many_pixels_are_refused_from_the_header(tmp_path, side):
    with pytest.raises(WorkbenchError, match="limit of 120 megapixels"):
        read_image(png_header(tmp_path / "a.png", side, side))


@pytest.mark.filterwarnings("ignore")
def test_a_108_megapixel_photo_is_read(tmp_path):
    Image.new("L", (12_000, 9_000), 90).save(tmp_path / "a.jpg")
    assert read_thumbnail(tmp_path / "a.jpg", 120).shape == (90, 120)


@pytest.mark.parametrize(
    "kind", ["planar", "lzw", "white", "white 12", "white of 16", "preview", "hot"]
)
def test_tiff_layouts(tmp_path, face, kind):
    grey, path = face[..., 1], tmp_path / "a.tif"
    expected, deep = (face if kind in ("planar", "lzw") else grey), np.uint16(257)
    if kind == "planar":
        tifffile.imwrite(
            path, np.moveaxis(face * deep, 2, 0), photometric="rgb", planarconfig="separate"
        )
    elif kind == "lzw":
        tifffile.imwrite(path, face * deep, compression="lzw", predictor=True)
    elif kind.startswith("white"):
        twelve = (grey * (4095 / 255)).round().astype(np.uint16)
        stored = {"white": ~(grey * deep), "white 12": 4095 - twelve, "white of 16": ~twelve}[kind]
        tifffile.imwrite(path, stored, photometric="miniswhite")
    elif kind == "preview":
        tifffile.imwrite(path, grey[::8, ::8], subfiletype=1)
        tifffile.imwrite(path, grey, append=True)
    else:
        stored, expected = (grey * (1023 / 255)).round().astype(np.uint16), grey.copy()
        stored[0, 0], expected[0, 0] = 65535, 255
        tifffile.imwrite(path, stored)
    assert np.abs(read_image(path).astype(int) - expected).max() <= 1
    assert dropped_pages(path) is None


def test_further_pages_are_mentioned(tmp_path):
    tifffile.imwrite(tmp_path / "a.tif", np.zeros((5, 8, 8), np.uint8), photometric="minisblack")
    assert dropped_pages(tmp_path / "a.tif") == "Only the first of its 5 pages is read."


@pytest.mark.parametrize("suffix", ["jpg", "webp", "png", "tif"])
def test_xmp_turns_no_photo(tmp_path, suffix):
    xmp, text = b'<rdf:Description tiff:Orientation="6"/>', PngInfo()
    text.add_itxt("XML:com.adobe.xmp", xmp.decode())
    Image.new("RGB", (40, 20)).save(
        tmp_path / f"a.{suffix}", xmp=xmp, pnginfo=text, tiffinfo={700: xmp}
    )
    assert read_image(tmp_path / f"a.{suffix}").shape == (20, 40, 3)

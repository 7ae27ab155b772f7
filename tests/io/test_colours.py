"""Six colours, stored in many ways, must come back as the same sRGB."""

import av
import cv2
import imagecodecs
import numpy as np
import pillow_heif
import pytest
import tifffile
from PIL import ExifTags, Image, ImageCms
from PIL.PngImagePlugin import PngInfo

import workbench
from workbench.io.clips.decoding import opened
from workbench.io.clips.encoding import encode_clip
from workbench.io.images import read_image, read_srgb
from workbench.io.pixels.colours import ColourSpace

pytestmark = pytest.mark.filterwarnings("error::DeprecationWarning", "error::RuntimeWarning")


def table(text, top):
    return np.array(text.split(), float).reshape(6, 3) / top


SRGB = table("200 140 110  90 60 45  40 160 70  60 80 200  128 128 128  12 12 12", 255)
# Converted by the package colour-science 0.4.7; HDR with white at 203 cd/m², in BT.2020.
P3 = table("191 143 115  86 61 47  80 158 81  64 79 193  128 128 128  12 12 12", 255)
ADOBE = table("184 139 111  84 62 49  95 159 78  68 81 195  127 127 127  20 20 20", 255)
BT2020 = table("180 145 115  80 62 48  102 154 83  80 82 192  128 128 128  12 12 12", 255)
PROPHOTO = table("156 128 97  59 48 36  84 133 69  83 67 175  109 109 109  11 11 11", 255)
PQ = table("512 464 416  347 306 266  391 478 353  347 351 526  438 438 438  139 139 139", 1023)
HLG = table("643 532 416  328 256 198  370 574 299  310 317 711  481 481 481  88 88 88", 1023)
CODED = {"sRGB": (SRGB, 1, 13), "P3": (P3, 12, 13), "2020": (BT2020, 9, 14)}
CODED |= {"PQ": (PQ, 9, 16), "HLG": (HLG, 9, 18)}
# ITU-T H.273: the shares of red and blue in luma.
SHARES = {1: (0.2126, 0.0722), 2: (0.299, 0.114), 4: (0.30, 0.11), 5: (0.299, 0.114)}
SHARES |= {6: (0.299, 0.114), 7: (0.212, 0.087), 9: (0.2627, 0.0593)}
SRGB_PROFILE = ImageCms.ImageCmsProfile(ImageCms.createProfile("sRGB")).tobytes()


def patches(colours, kind=float):
    picture = np.tile(np.repeat(colours, 16, axis=0), (16, 1, 1))
    return picture if kind is float else np.rint(picture * np.iinfo(kind).max).astype(kind)


def assert_shows(picture, colours=SRGB, within=3):
    assert picture.dtype == np.uint8
    assert picture[8, 8::16] == pytest.approx(255 * colours, abs=within)


def tagged_clip(path, colours, matrix, is_full=False, primaries=2, curve=2, bits=8):
    red, green, blue = np.moveaxis(patches(colours), 2, 0)
    if matrix == 8:
        luma, chroma = (
            (red + 2 * green + blue) / 4,
            [(2 * green - red - blue) / 4, (red - blue) / 2],
        )
    else:
        of_red, of_blue = SHARES.get(matrix, SHARES[9])
        luma = of_red * red + (1 - of_red - of_blue) * green + of_blue * blue
        chroma = [(blue - luma) / (2 - 2 * of_blue), (red - luma) / (2 - 2 * of_red)]
    planes = [255 * luma if is_full else 16 + 219 * luma]
    planes += [128 + (255 if is_full else 224) * each[::2, ::2] for each in chroma]
    frame = av.VideoFrame(96, 16, "yuv420p" if bits == 8 else "yuv420p10le")
    for plane, levels in zip(frame.planes, planes, strict=True):
        stored = np.frombuffer(plane, "u1" if bits == 8 else "<u2").reshape(len(levels), -1)
        stored[:, : levels.shape[1]] = np.rint(levels * 2 ** (bits - 8))
    with av.open(str(path), "w") as clip:
        stream = clip.add_stream("libx264", 25, {"qp": "0"})
        encoder = stream.codec_context
        encoder.width, encoder.height, encoder.pix_fmt = 96, 16, frame.format.name
        encoder.colorspace, encoder.color_range = matrix, 1 + is_full
        encoder.color_primaries, encoder.color_trc = primaries, curve
        clip.mux(stream.encode(frame) + stream.encode())
    return path


@pytest.mark.parametrize("bits", [8, 10])
@pytest.mark.parametrize("is_full", [False, True])
@pytest.mark.parametrize("matrix", [*SHARES, 8])
def test_a_clips_matrix_and_range(tmp_path, matrix, is_full, bits):
    path = tagged_clip(tmp_path / "a.mp4", SRGB, matrix, is_full, bits=bits)
    assert_shows(workbench.open_clip(path)[0])


def test_ycgco_in_a_clip_whose_frames_are_counted(tmp_path):
    assert_shows(workbench.open_clip(tagged_clip(tmp_path / "a.avi", SRGB, 8))[0])


def test_a_matrix_that_is_not_read_is_named(tmp_path):
    with pytest.raises(workbench.WorkbenchError, match=r"a\.mp4: its colours .* matrix 14"):
        workbench.open_clip(tagged_clip(tmp_path / "a.mp4", SRGB, 14))


@pytest.mark.parametrize("suffix", ["mov", "mkv"])
@pytest.mark.parametrize("name", CODED)
def test_wide_and_hdr_clips(tmp_path, name, suffix):
    colours, primaries, curve = CODED[name]
    path = tagged_clip(tmp_path / f"a.{suffix}", colours, 9, False, primaries, curve, bits=10)
    assert_shows(workbench.open_clip(path)[0], within=4)


@pytest.mark.parametrize(("curve", "white"), [(16, 0.58), (18, 0.75)])
def test_hdr_highlights_are_compressed_and_not_cut_off(curve, white):
    greys = np.array([0, white, white + 0.05, white + 0.1, 1]).repeat(3).reshape(1, -1, 3)
    shown = ColourSpace.coded(9, curve).to_srgb(np.rint(greys * 65535).astype(np.uint16))[0, :, 1]
    assert shown[0] == 0 and 235 < shown[1] < shown[2] < shown[3] < shown[4]


def test_a_written_clip_is_bt709_and_says_so(tmp_path):
    with (tmp_path / "a.mp4").open("wb") as file:
        encode_clip(file, [patches(SRGB, np.uint8)], np.zeros(1), "")
    with opened(tmp_path / "a.mp4") as (clip, stream):
        luma, tags = next(clip.decode(stream)).to_ndarray()[8, 8::16], stream.codec_context
        assert (tags.colorspace, tags.color_primaries, tags.color_trc, tags.color_range) == (1,) * 4
    assert luma == pytest.approx(16 + 219 * SRGB @ [0.2126, 0.7152, 0.0722], abs=1.5)
    assert_shows(workbench.open_clip(tmp_path / "a.mp4")[0], within=4)


@pytest.mark.parametrize("name", CODED)
def test_heic_by_nclx(tmp_path, name):
    colours, primaries, curve = CODED[name]
    photo = pillow_heif.from_bytes("RGB;16", (96, 16), patches(colours, np.uint16).tobytes())
    codes = {"color_primaries": primaries, "transfer_characteristics": curve}
    photo.save(tmp_path / "a.heic", quality=-1, chroma=444, matrix_coefficients=0, **codes)
    assert_shows(read_srgb(tmp_path / "a.heic"))
    assert_shows(read_image(tmp_path / "a.heic"), SRGB if name in ("PQ", "HLG") else colours)


def big_endian(*numbers):
    return np.rint(np.array(numbers) * 100_000).astype(">u4").tobytes()


@pytest.mark.parametrize(
    ("colours", "chunks"),
    [
        (P3, {b"cICP": bytes([12, 13, 0, 1])}),
        (SRGB, {b"gAMA": big_endian(0.45455)}),
        (SRGB, {b"gAMA": big_endian(0), b"cHRM": bytes(32)}),
        (SRGB, {b"gAMA": big_endian(1), b"sRGB": b"\0"}),
        (
            PROPHOTO,
            {
                b"gAMA": big_endian(1 / 1.8),
                b"cHRM": big_endian(0.3457, 0.3585, 0.7347, 0.2653, 0.1596, 0.8404, 0.0366, 1e-4),
            },
        ),
    ],
)
def test_png_by_its_chunks(tmp_path, colours, chunks):
    info = PngInfo()
    for name, data in chunks.items():
        info.add(name, data)
    Image.fromarray(patches(colours, np.uint8)).save(tmp_path / "a.png", pnginfo=info)
    assert_shows(read_srgb(tmp_path / "a.png"))


@pytest.mark.parametrize("suffix", ["jpg", "tif"])
@pytest.mark.parametrize(
    ("code", "index", "profile", "colours"),
    [
        (0xFFFF, "R03", None, ADOBE),
        (2, "R98", None, ADOBE),
        (0xFFFF, "R98", None, SRGB),
        (1, "R03", None, SRGB),
        (0xFFFF, "R03", SRGB_PROFILE, SRGB),
    ],
    ids=["marked", "by code", "uncalibrated", "converted", "with a profile"],
)
def test_adobe_rgb_by_exif(tmp_path, suffix, code, index, profile, colours):
    exif = Image.Exif()
    exif[ExifTags.IFD.Exif] = {ExifTags.Base.ColorSpace: code, ExifTags.IFD.Interop: {1: index}}
    path, pixels = tmp_path / f"a.{suffix}", patches(colours, np.uint8)
    if suffix == "jpg":
        options = {"exif": exif, "icc_profile": profile, "quality": 100, "subsampling": 0}
        Image.fromarray(pixels).save(path, **options)
    else:  # Pillow's TIFFs lose the index, but an EXIF block is itself the head of a TIFF.
        exif.update({256: 96, 257: 16, 258: (8, 8, 8), 262: 2, 273: 0, 277: 3, 279: pixels.size})
        exif.update({ExifTags.Base.InterColorProfile: profile} if profile else {})
        path.write_bytes(exif.tobytes().removeprefix(b"Exif\0\0") + pixels.tobytes())
    assert_shows(read_srgb(path))


@pytest.mark.parametrize("dimmed", [1, 0.3, 0.06])
@pytest.mark.parametrize("kind", ["rgb.tif", "grey.tif", "float.tif", "grey.png", "rgb.png"])
def test_a_deep_photo_with_a_profile_keeps_its_brightness(tmp_path, kind, dimmed):
    path, colours = tmp_path / kind, dimmed * (SRGB[:, [1, 1, 1]] if "grey" in kind else SRGB)
    light = np.where(colours < 0.04045, colours / 12.92, ((colours + 0.055) / 1.055) ** 2.4)
    samples = patches(light).astype("f4") if "float" in kind else patches(light, np.uint16)
    profile = imagecodecs.cms_profile("linearrgb")
    if "grey" in kind:
        samples, profile = samples[..., 0], imagecodecs.cms_profile("gray", gamma=1.0)
    if kind == "grey.png":
        Image.fromarray(samples).save(path, icc_profile=profile)
    elif kind == "rgb.png":  # Pillow writes no such pixels, and OpenCV no profile.
        Image.new("RGB", (1, 1)).save(path, icc_profile=profile)
        tagged, deep = path.read_bytes(), cv2.imencode(".png", samples[..., ::-1])[1].tobytes()
        path.write_bytes(deep[:33] + tagged[33 : tagged.index(b"IDAT") - 4] + deep[33:])
    else:
        photometric = "minisblack" if "grey" in kind else "rgb"
        tifffile.imwrite(path, samples, photometric=photometric, iccprofile=profile)
    assert_shows(read_srgb(path), colours, within=1)


@pytest.mark.parametrize("suffix", ["png", "tif"])
@pytest.mark.parametrize("is_broken", [False, True])
def test_a_profile_is_applied_unless_it_is_broken(tmp_path, suffix, is_broken):
    profile = b"broken" if is_broken else imagecodecs.cms_profile("adobergb")
    Image.fromarray(patches(ADOBE, np.uint8)).save(tmp_path / f"a.{suffix}", icc_profile=profile)
    assert_shows(read_srgb(tmp_path / f"a.{suffix}"), ADOBE if is_broken else SRGB)


@pytest.mark.parametrize("kind", [np.uint8, np.uint16, float])
@pytest.mark.parametrize("extra", ["assocalpha", "unassalpha"])
def test_alpha_is_applied_once(tmp_path, kind, extra):
    colours, alpha = np.vstack([SRGB[:5], [1, 1, 1]]), np.array([[0.5, 0.2, 0.8, 0, 0.5, 1]]).T
    stored = np.hstack([colours * (alpha if extra == "assocalpha" else 1), alpha])
    tifffile.imwrite(
        tmp_path / "a.tif", patches(stored, kind), photometric="rgb", extrasamples=[extra]
    )
    for read in (read_image, read_srgb):
        assert_shows(read(tmp_path / "a.tif"), colours * alpha + 1 - alpha, within=1.5)


@pytest.mark.parametrize("share", [np.s_[0, :2], np.s_[:5]], ids=["two pixels", "a border"])
@pytest.mark.parametrize(
    ("kind", "top", "marks"),
    [
        *(
            ("f4", top, marks)
            for top in (1, 255, 60_000)
            for marks in ([np.nan], [np.inf, -np.inf], [-9999], [-3.4e38, 9.97e36], [-9999, -32768])
        ),
        ("f4", 1, [9999]),
        ("f4", 1, [-1, 1e20]),
        ("f2", 1, [np.nan, -65504]),
        ("f8", 1, [-1.79e308, -9999]),
        ("i2", 4095, [-32768, -9999]),
        ("i4", 4095, [-(2**31), 2**31 - 1]),
    ],
    ids=str,
)
def test_marks_for_no_data_change_no_other_pixel(tmp_path, share, kind, top, marks):
    samples = np.tile(np.linspace(0, top, 256), (16, 1)).astype(kind)
    tifffile.imwrite(tmp_path / "clean.tif", samples)
    samples[share] = np.resize(marks, samples[share].shape)
    tifffile.imwrite(tmp_path / "marked.tif", samples)
    for read in (read_image, read_srgb):
        clean, marked = (read(tmp_path / f"{name}.tif")[5:] for name in ("clean", "marked"))
        assert np.ptp(clean) == 255 and np.array_equal(marked, clean)

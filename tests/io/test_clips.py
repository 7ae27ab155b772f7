import struct
from fractions import Fraction
from pathlib import Path

import av
import numpy as np
import pytest
from PIL import Image

import workbench
from benchmarks.support.clips import write_clip
from workbench.core.errors import WorkbenchError
from workbench.io.clips import clip as clips
from workbench.io.clips import index
from workbench.io.clips.decoding import opened
from workbench.io.clips.encoding import encode_clip
from workbench.io.clips.names import frame_path
from workbench.io.folders import find_images
from workbench.io.images import read_thumbnail

pytestmark = pytest.mark.filterwarnings("error::DeprecationWarning")

NOISE = np.random.default_rng(0).integers(0, 255, (48, 200, 3), np.uint8)
PICTURES = [NOISE[:, n : n + 64].copy() for n in range(60)]
KINDS = [
    ("a.mp4", "libx264", {"g": "12", "bf": "3"}),
    ("open.mp4", "libx264", {"x264-params": "keyint=12:open-gop=1:bframes=3:b-adapt=0"}),
    ("a.mov", "libx264", {"g": "12"}),
    ("a.mkv", "libx264", {"g": "12", "bf": "2"}),
    ("a.avi", "mpeg4", {"g": "12", "bf": "2"}),
    ("b.avi", "libx264", {"g": "12", "bf": "2"}),
    ("a.webm", "libvpx-vp9", {"g": "12"}),
    ("a.gif", "gif", {}),
    ("a.mpg", "mpeg2video", {"g": "12", "bf": "2"}),
    ("a.m2v", "mpeg2video", {"g": "12", "bf": "2"}),
    ("a.MTS", "libx264", {"g": "12", "bf": "2"}),
    ("a.ts", "mpeg2video", {"g": "12"}),
    ("a.wmv", "wmv2", {"g": "12"}),
    ("a.flv", "libx264", {"g": "12", "bf": "2"}),
    ("a.ogv", "libvpx", {"g": "12"}),
    ("a.mxf", "mpeg2video", {"g": "12"}),
    ("a.3gp", "mpeg4", {"g": "12"}),
    ("a.y4m", "rawvideo", {}),
]


def decoded(path):
    with opened(path) as (clip, stream):
        view = clips.Clip(path)._index.view
        return [view.picture(frame) for frame in clip.decode(stream)]


def mux(path, pictures, stamps, codec="libvpx"):
    """Each picture is a key frame of its own size, at its stamp in milliseconds."""
    with av.open(str(path), "w") as clip:
        stream = clip.add_stream(codec, 25)
        stream.codec_context.height, stream.codec_context.width = pictures[0].shape[:2]
        for picture, stamp in zip(pictures, stamps, strict=True):
            encoder = av.CodecContext.create(codec, "w")
            encoder.height, encoder.width = picture.shape[:2]
            encoder.pix_fmt, encoder.time_base = "yuv420p", Fraction(1, 1000)
            [packet] = encoder.encode(av.VideoFrame.from_ndarray(picture)) + encoder.encode()
            packet.stream, packet.time_base = stream, Fraction(1, 1000)
            packet.pts = packet.dts = stamp
            clip.mux(packet)
    return path


def assert_seeks_as_it_reads(path, monkeypatch):
    monkeypatch.setattr(clips, "MOST_KEPT", 1)
    clip, pictures = clips.Clip(path), decoded(path)
    assert (len(clip), clip.size, clip.note) == (len(pictures), pictures[0].shape[1::-1], None)
    for number in np.random.default_rng(0).permutation(len(clip))[:25].tolist():
        assert np.array_equal(clip[number], pictures[number]), number
    return clip


@pytest.mark.parametrize(("name", "codec", "options"), KINDS)
def test_seeking_gives_what_reading_gives(tmp_path, monkeypatch, name, codec, options):
    clip = assert_seeks_as_it_reads(
        write_clip(tmp_path / name, PICTURES, codec, **options), monkeypatch
    )
    assert clip.times == pytest.approx(np.arange(60) / 25, abs=1e-3)


@pytest.mark.parametrize("name", ["phone-upright.mov", "odd-metadata.avi", "two-heads.gif"])
def test_real_clips(real_data, monkeypatch, name):
    assert_seeks_as_it_reads(real_data / "video" / name, monkeypatch)


def test_times_are_the_files_own_and_pixels_are_square(tmp_path):
    stamps = [500, 530, 600, 610, 900]
    with av.open(str(path := tmp_path / "a.mp4"), "w") as clip:
        stream = clip.add_stream("libx264")
        stream.codec_context.width, stream.codec_context.height = 64, 48
        stream.time_base = stream.codec_context.time_base = Fraction(1, 1000)
        stream.codec_context.sample_aspect_ratio = Fraction(3, 2)
        for stamp, picture in zip(stamps, PICTURES, strict=False):
            (frame := av.VideoFrame.from_ndarray(picture)).pts = stamp
            clip.mux(stream.encode(frame))
        clip.mux(stream.encode())
    assert workbench.open_clip(path).times == pytest.approx([0, 0.03, 0.1, 0.11, 0.4])
    assert workbench.read_image(frame_path(path, 4)).shape == (48, 96, 3)
    assert workbench.open_clip(path).stretch == (1.5, 1)
    with pytest.raises(WorkbenchError, match=r"a\.mp4.*no frame 5"):
        workbench.read_image(frame_path(path, 5))


@pytest.mark.parametrize(("name", "codec"), [("a.mkv", "libx264"), ("a.avi", "mpeg4")])
def test_a_clip_that_is_cut_short_keeps_its_good_frames(tmp_path, name, codec):
    whole = decoded(path := write_clip(tmp_path / name, PICTURES, codec, g="6", bf="0"))
    path.write_bytes(path.read_bytes()[: path.stat().st_size * 2 // 3])
    clip = workbench.open_clip(path)
    assert 20 < len(clip) < 50
    assert "cut short" in clip.note
    assert all(map(np.array_equal, clip, whole))


@pytest.mark.parametrize(
    "content",
    [
        b"",
        b"text" * 99,
        b"ffconcat version 1.0\nfile real.mp4\n",
        b"#EXTM3U\n#EXT-X-TARGETDURATION:3\n#EXTINF:3,\nreal.mp4\n#EXT-X-ENDLIST\n",
    ],
)
def test_what_is_no_clip_is_refused_even_if_it_lists_one(tmp_path, monkeypatch, content):
    monkeypatch.chdir(tmp_path)
    write_clip(tmp_path / "real.mp4", PICTURES)
    (tmp_path / "list.mp4").write_bytes(content)
    with pytest.raises(WorkbenchError, match=r"list\.mp4: is not an MP4"):
        workbench.open_clip("list.mp4")


@pytest.mark.parametrize("name", ["a.mp4", "a.mkv"])
def test_the_limit_on_length(tmp_path, monkeypatch, name):
    monkeypatch.setattr(index, "MAX_FRAMES", 59)
    with pytest.raises(WorkbenchError, match="more frames than the limit"):
        workbench.open_clip(write_clip(tmp_path / name, PICTURES))


def test_folders_give_clips_but_not_the_half_of_a_live_photo(tmp_path):
    for name in ("a.HEIC", "a.MOV", "b.jpg", "b.MP4", "c.mov"):
        (tmp_path / name).touch()
    assert [path.name for path in find_images([tmp_path])] == ["a.HEIC", "b.jpg", "b.MP4", "c.mov"]


def test_a_clip_is_never_passed_over_whether_or_not_it_is_read(tmp_path):
    paths = [write_clip(tmp_path / name, PICTURES[:5]) for name in ("a.mp4", "b.mpg", "c.h264")]
    assert find_images([tmp_path]) == paths
    assert len(workbench.open_clip(paths[1])) == 5
    with pytest.raises(WorkbenchError, match=r"c\.h264: is not an MP4, MOV"):
        workbench.open_clip(paths[2])
    with pytest.raises(WorkbenchError, match=r"a\.film: .*a clip is read if .*MP4"):
        workbench.read_image(paths[0].rename(tmp_path / "a.film"))


def test_an_asf_file_is_a_clip_only_if_it_holds_one(tmp_path):
    clip = write_clip(tmp_path / "a.asf", PICTURES[:5], "wmv2")
    (tmp_path / "b.asf").write_text("# number of model points\n0\n")
    assert find_images([tmp_path]) == [clip]
    assert len(workbench.open_clip(clip)) == 5


def test_seeking_past_a_change_of_palette(tmp_path, monkeypatch):
    with av.open(str(path := tmp_path / "a.avi"), "w") as clip:
        stream = clip.add_stream("rawvideo", 25)
        encoder = stream.codec_context
        encoder.width, encoder.height, encoder.pix_fmt = 64, 48, "pal8"
        for number, picture in enumerate(PICTURES[:9]):
            palette = np.random.default_rng(number // 3).integers(0, 255, (256, 4), np.uint8)
            frame = av.VideoFrame.from_ndarray((picture[..., 0].copy(), palette), "pal8")
            clip.mux(stream.encode(frame))
    assert_seeks_as_it_reads(path, monkeypatch)


def test_metadata_that_is_not_utf_8(tmp_path):
    data = write_clip(path := tmp_path / "a.avi", PICTURES[:3], "mpeg4").read_bytes()
    path.write_bytes(data.replace(b"Lavf", b"\xca\xd3\xc6\xff"))
    assert len(workbench.open_clip(path)) == 3


def test_a_clip_is_not_held_open_between_frames(tmp_path, monkeypatch):
    path, files, open_file = write_clip(tmp_path / "a.mp4", PICTURES), [], Path.open

    def watched(*arguments, **options):
        files.append(open_file(*arguments, **options))
        return files[-1]

    monkeypatch.setattr(Path, "open", watched)
    clip = workbench.open_clip(path)
    assert clip[3].shape == (48, 64, 3)
    assert files and all(file.closed for file in files)
    path.rename(tmp_path / "b.mp4")  # which Windows refuses for an open file
    (tmp_path / "b.mp4").rename(path)
    assert np.array_equal(clip[4], decoded(path)[4])


@pytest.mark.parametrize(
    ("matrix", "shown"),
    [
        ((1, 0, 0, 1), lambda stored: stored),
        ((-1, 0, 0, 1), np.fliplr),
        ((1, 0, 0, -1), np.flipud),
        ((-1, 0, 0, -1), lambda stored: np.rot90(stored, 2)),
        ((0, 1, -1, 0), lambda stored: np.rot90(stored, -1)),
        ((0, -1, 1, 0), np.rot90),
        ((0, 1, 1, 0), lambda stored: stored.swapaxes(0, 1)),
        ((0, -1, -1, 0), lambda stored: np.rot90(stored, 2).swapaxes(0, 1)),
    ],
)
def test_all_eight_orientations(tmp_path, matrix, shown):
    def stored(a, b, c, d):
        return struct.pack(">9i", a << 16, b << 16, 0, c << 16, d << 16, 0, 0, 0, 1 << 30)

    plain = write_clip(tmp_path / "plain.mov", PICTURES[:3])
    before, header, after = plain.read_bytes().partition(b"tkhd")
    after = after.replace(stored(1, 0, 0, 1), stored(*matrix), 1)
    (path := tmp_path / "a.mov").write_bytes(before + header + after)
    clip, expected = workbench.open_clip(path), [*map(shown, workbench.open_clip(plain))]
    assert clip.size == expected[0].shape[1::-1]
    assert np.array_equal([*clip], expected)
    assert np.array_equal(read_thumbnail(path, 64), expected[0])


@pytest.mark.parametrize("codec", ["libvpx", "libvpx-vp9"])
@pytest.mark.parametrize("stamps", [[0, 33, 33, 99, 1726, 1759], [0, 0, 0, 500, 900, 900]])
def test_a_repeated_stamp_changes_no_other_time(tmp_path, monkeypatch, codec, stamps):
    path = mux(tmp_path / "a.webm", PICTURES[:6], stamps, codec)
    assert assert_seeks_as_it_reads(path, monkeypatch).times * 1000 == pytest.approx(stamps)


@pytest.mark.parametrize(("name", "codec"), [("a.mpg", "mpeg2video"), ("a.ts", "libx264")])
def test_time_runs_on_through_joined_recordings(tmp_path, monkeypatch, name, codec):
    path = tmp_path / name
    parts = [write_clip(path, PICTURES[n : n + 16], codec, g="4").read_bytes() for n in (0, 16)]
    path.write_bytes(b"".join(parts))
    times = assert_seeks_as_it_reads(path, monkeypatch).times
    assert times == pytest.approx(np.arange(32) / 25)


def with_square(width, height, side):
    picture = np.full((height, width, 3), 80, np.uint8)
    picture[(height - side) // 2 :, (width - side) // 2 :][:side, :side] = 240
    return picture


@pytest.mark.parametrize("codec", ["libvpx", "libvpx-vp9"])
@pytest.mark.parametrize(
    ("later", "size"),
    [
        ((96, 72, 32), (128, 72)),
        ((160, 72, 32), (160, 72)),
        ((128, 96, 32), (128, 96)),
        ((72, 128, 32), (128, 128)),
        ((64, 36, 16), (128, 72)),
        ((192, 144, 64), (128, 72)),
    ],
)
def test_a_change_of_size_stretches_nothing(tmp_path, codec, later, size):
    pictures = [with_square(128, 72, 32)] * 2 + [with_square(*later)] * 2
    clip = workbench.open_clip(mux(tmp_path / "a.webm", pictures, range(0, 160, 40), codec))
    assert (len(clip), clip.size) == (4, size)
    for picture in clip:
        assert np.array_equal(picture[..., 1] > 160, with_square(*size, 32)[..., 1] > 160)


@pytest.mark.parametrize(
    ("options", "step"), [({}, 0.1), ({"loop": 0, "comment": "!,;"}, 0.1), ({"duration": 40}, 0.04)]
)
def test_a_gif_need_state_no_delay(tmp_path, options, step):
    first, *rest = pictures = [Image.fromarray(each).quantize(64) for each in PICTURES[:4]]
    first.save(tmp_path / "a.gif", save_all=True, append_images=rest, optimize=False, **options)
    clip = workbench.open_clip(tmp_path / "a.gif")
    assert clip.times == pytest.approx(np.arange(4) * step)
    assert np.array_equal([*clip], [each.convert("RGB") for each in pictures])


@pytest.mark.parametrize(
    "times",
    [[0], [0, 1e-5, 2e-5, 3e-5], [0, 1e-6, 2e-6], [0, 0.04, 0.04, 1.5], [0, 600, 1200]],
    ids=str,
)
def test_a_clip_is_written_at_any_rate(tmp_path, times):
    with (tmp_path / "a.mp4").open("wb") as file:
        encode_clip(file, PICTURES[: len(times)], np.array(times), "")
    slack = 2e-5 if times[-1] > 1 else 1e-7
    assert workbench.open_clip(tmp_path / "a.mp4").times == pytest.approx(times, abs=slack)


def test_photos_of_two_shapes_are_written_unstretched(tmp_path):
    with (tmp_path / "a.mp4").open("wb") as file:
        encode_clip(file, [with_square(128, 72, 32), with_square(72, 72, 32)], np.arange(2), "")
    assert np.array_equal(*(each > 160 for each in workbench.open_clip(tmp_path / "a.mp4")))

from fractions import Fraction

import av
import numpy as np
import pytest

import workbench
from benchmarks.support.clips import write_clip
from workbench.core.errors import WorkbenchError
from workbench.io.clips import clip as clips
from workbench.io.clips import index
from workbench.io.clips.names import frame_path
from workbench.io.folders import find_images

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
]


def decoded(path):
    with av.open(str(path), metadata_errors="ignore") as clip:
        return [
            np.rot90(f.to_ndarray(format="rgb24"), f.rotation // 90) for f in clip.decode(video=0)
        ]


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
        stream = clip.add_stream("libx264", width=64, height=48, time_base=Fraction(1, 1000))
        stream.codec_context.sample_aspect_ratio = Fraction(3, 2)
        for stamp, picture in zip(stamps, PICTURES, strict=False):
            (frame := av.VideoFrame.from_ndarray(picture)).pts = stamp
            clip.mux(stream.encode(frame))
        clip.mux(stream.encode())
    assert workbench.open_clip(path).times == pytest.approx([0, 0.03, 0.1, 0.11, 0.4])
    assert workbench.read_image(frame_path(path, 4)).shape == (48, 96, 3)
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

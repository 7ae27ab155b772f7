"""Which face is which, through a whole clip: newcomers, crossings, absences and earlier work."""

from collections import deque
from collections.abc import Iterable, Iterator
from contextlib import suppress
from dataclasses import dataclass, field, replace

import numpy as np

from workbench.batch import faces
from workbench.batch.fitter import Fitter
from workbench.core.arrays import Floats
from workbench.core.errors import WorkbenchError
from workbench.core.fitting.fit import Fit
from workbench.core.labels import Face, Moment
from workbench.core.pyramid import Pyramid
from workbench.core.shape.geometry import completed, lengths, radius
from workbench.io.project.records import ImageLabels
from workbench.video.looks import Head, is_dissolve
from workbench.video.reel import unused_names
from workbench.video.smoothing import REACH, smoothed, spread_drift
from workbench.video.track import Sighting, Track, is_same_place

BYSTANDER_SIZE = 0.5  # of the largest new face: smaller ones are numbered last
# In frames. A newcomer is followed back over those since the last search.
SEARCH_EVERY, SEARCH_WHILE_ABSENT, LOOK_EVERY = 16, 4, 6
SHORT_ABSENCE, LONGEST_ABSENCE = 30, 300
# The likeness by which a face is known again; two people in one pose and light reach 0.88. A wrong
# join is worse than a new track, so less will do only for one that comes out from behind another.
ALIKE, ALIKE_BEHIND = 0.9, 0.4
CUT_CHANGE = 0.08  # A face of which a part has changed less is the same, but covered.
HEAD_EVERY, DISSOLVES = 2, (16, 32)  # frames; over so many, one head may fade into another
NEARBY = 1.5  # radii
OTHER_MARGIN = 0.03  # a track that looks so much more like another has gone over to that face


@dataclass(eq=False)
class Shot:
    """A frame, with what is stored of it and what is found in it."""

    moment: Moment
    photo: Pyramid
    stored: ImageLabels
    given: dict[str, Face] = field(default_factory=dict)  # stored faces, by track
    seen: dict[str, Sighting] = field(default_factory=dict)  # by track

    @property
    def fits(self) -> list[Fit]:
        return [each.fit for each in self.seen.values()]


class Tracker:
    """Stored faces keep their tracks, and deleted ones stay away.

    With `refit`, the points that a model placed on them are placed anew.
    """

    def __init__(self, fitter: Fitter, refit: bool = False, taken: Iterable[str] = ()) -> None:
        self._fitter, self._refit, self._model = fitter, refit, fitter.model
        self._names = unused_names(taken)
        self._tracks: dict[str, Track] = {}
        self._shots: deque[Shot] = deque()
        self._done: deque[dict[str, Sighting]] = deque(maxlen=REACH)  # the latest first
        self._searched_at = -SEARCH_EVERY

    def run(self, shots: Iterable[Shot]) -> Iterator[tuple[int, ImageLabels]]:
        """Each frame's number and labels, a few frames after it was read."""
        for shot in shots:
            self._shots.append(shot)
            self._advance(shot)
            if len(self._shots) > SEARCH_EVERY:
                yield self._finish_oldest()
        if self._shots:
            self._search(self._shots[-1])
        while self._shots:
            yield self._finish_oldest()

    def _advance(self, shot: Shot) -> None:
        frame, is_doubtful = shot.moment.frame, False
        self._tracks = {
            n: t for n, t in self._tracks.items() if frame - t.seen_at < LONGEST_ABSENCE
        }
        self._take_stored(shot)
        live = [track for track in self._tracks.values() if track.seen_at == frame - 1]
        followed = [(track, seen) for track in live if (seen := track.follow(frame, shot.photo))]
        # Of two that end on one face, the one that it looks like keeps it.
        if len(self._tracks) > 1:
            followed.sort(key=lambda pair: -pair[0].likeness(self._look(shot, pair[1].fit)))
        for track, seen in followed:
            if (
                seen.is_doubtful
                or self._is_cut(track, shot, seen)
                or (seen.is_read and self._is_another(track, shot, seen.fit))
            ):
                is_doubtful = True
            elif self._is_free(shot, seen.fit):
                self._accept(track, shot, seen)
                is_doubtful |= frame % HEAD_EVERY == 0 and self._end_if_dissolved(track, shot)
        absences = (frame - track.seen_at for track in self._tracks.values())
        is_awaited = not shot.fits or any(0 < each <= SHORT_ABSENCE for each in absences)
        pause = SEARCH_WHILE_ABSENT if is_awaited else SEARCH_EVERY
        if is_doubtful or frame - self._searched_at >= pause:
            self._search(shot)

    def _take_stored(self, shot: Shot) -> None:
        for face in sorted(shot.stored.faces, key=lambda face: not face.track):
            track = self._tracks.get(face.track)
            if (seen := self._seen_on(face, track, shot)) is None:
                continue
            if not face.track or face.track in shot.given:
                track = self._known(shot, [seen.fit])[0]
            elif track is None:
                track = self._tracks[face.track] = Track(face.track, self._fitter)
            assert track
            shot.given[track.name] = face
            self._accept(track, shot, seen)

    def _seen_on(self, face: Face, track: Track | None, shot: Shot) -> Sighting | None:
        """None for a face that has too little to go by."""
        if (anchors := self._fitter.anchors_for(face)) is None:
            return None
        if not (faces.is_blank(face) or (self._refit and faces.free_points(face).any())):
            points = completed(face.points, self._model.shape.mean)
            fit = Fit(
                points,
                anchors,
                np.zeros(len(points)),
                face.confidence or 0,
                None,
                bool(self._fitter.side_of(face)),
            )
            return Sighting(fit, is_fixed=True) if np.isfinite(points).all() else None
        if track and track.seen_at == shot.moment.frame - 1:
            seen = track.follow(shot.moment.frame, shot.photo, face)
            if seen and not seen.is_doubtful and is_same_place(seen.fit.anchors, anchors):
                return seen
        with suppress(WorkbenchError):
            return Sighting(self._fitter.fit(shot.photo, face))
        return None

    def _search(self, shot: Shot) -> None:
        frame, fitter = shot.moment.frame, self._fitter
        is_due = fitter.can_find and (self._refit or not shot.stored.searched)
        if not is_due or frame == self._searched_at:
            return
        self._searched_at = frame
        found = fitter.find(shot.photo, shot.fits)
        new = [fit for fit in found if self._is_free(shot, fit)]
        least = BYSTANDER_SIZE * max((radius(fit.points) for fit in new), default=0)
        new.sort(key=lambda fit: (radius(fit.points) < least, fit.points[:, 0].mean()))
        for track, fit in zip(self._known(shot, new), new, strict=True):
            self._accept(track, shot, Sighting(fit))
            self._follow_back(track, shot)

    def _known(self, shot: Shot, fits: list[Fit]) -> list[Track]:
        """For each the absent track that it is, or a new one."""
        frame, claims = shot.moment.frame, []
        for number, fit in enumerate(fits):
            look = self._look(shot, fit)
            in_front = [each for each in shot.fits if _overlap(fit, each)]
            for track in (each for each in self._tracks.values() if each.seen_at < frame):
                places = np.array([track.fit.points, track.expected(frame)]).mean(axis=1)
                apart = lengths(places - fit.points.mean(axis=0)).min() / radius(fit.points)
                # The last sight of a face that goes behind another misleads about its speed.
                is_near = apart < NEARBY or any(_overlap(track.fit, each) for each in in_front)
                is_near &= frame - track.seen_at <= SHORT_ABSENCE
                likeness = max(track.likeness(look), self._likeness_to_last(track, look))
                if likeness > (ALIKE_BEHIND if is_near and in_front else ALIKE):
                    claims.append((likeness + OTHER_MARGIN * is_near, number, track.name))
        names: dict[int, str] = {}
        for _, number, name in sorted(claims, reverse=True):
            if number not in names and name not in names.values():
                names[number] = name
        for number in range(len(fits)):
            if number not in names:
                name = names[number] = next(self._names)
                self._tracks[name] = Track(name, self._fitter)
        return [self._tracks[names[number]] for number in range(len(fits))]

    def _follow_back(self, track: Track, shot: Shot) -> None:
        scout = Track(track.name, self._fitter)
        scout.accept(shot.moment.frame, shot.photo, Sighting(track.fit))
        for earlier in [*self._shots][-2::-1]:
            if track.name in earlier.seen or (earlier.stored.searched and not self._refit):
                return
            seen = scout.follow(earlier.moment.frame, earlier.photo)
            if not seen or seen.is_doubtful or not self._is_free(earlier, seen.fit):
                return
            scout.accept(earlier.moment.frame, earlier.photo, seen)
            earlier.seen[track.name] = seen

    def _look(self, shot: Shot, fit: Fit) -> Floats:
        return Head(shot.photo, fit, self._model.shape.mean).look

    def _is_cut(self, track: Track, shot: Shot, seen: Sighting) -> bool:
        """The film has cut to someone else in the same place, as against one who passes."""
        others = (
            each.fit
            for each in self._tracks.values()
            if each is not track and each.seen_at >= track.seen_at
        )
        if seen.change < CUT_CHANGE or any(_overlap(each, seen.fit) for each in others):
            return False
        return self._likeness_to_last(track, self._look(shot, seen.fit)) < ALIKE

    def _end_if_dissolved(self, track: Track, shot: Shot) -> bool:
        """The track then ends halfway, and is remembered as it was before."""
        frame, heads = shot.moment.frame, track.heads
        heads[frame] = Head(shot.photo, track.fit, self._model.shape.mean)
        track.heads = {n: head for n, head in heads.items() if n > frame - max(DISSOLVES)}
        for length in DISSOLVES:
            frames = range(frame - length, frame + 1, HEAD_EVERY)
            if heads.keys() >= set(frames) and is_dissolve([heads[n] for n in frames]):
                for later in [*self._shots][-length // 2 :]:
                    if track.name not in later.given:
                        later.seen.pop(track.name, None)
                track.go_back_to(frames[0], heads[frames[0]])
                return True
        return False

    def _likeness_to_last(self, track: Track, look: Floats) -> float:
        """To the track's latest frame; 0 if that is no longer at hand."""
        last = next((each for each in self._shots if each.moment.frame == track.seen_at), None)
        return float(self._look(last, track.fit) @ look) if last else 0.0

    def _is_another(self, track: Track, shot: Shot, fit: Fit) -> bool:
        """Only one that was near can have taken its place."""
        near = [
            other
            for other in self._tracks.values()
            if other is not track
            and shot.moment.frame - other.seen_at <= SHORT_ABSENCE
            and _overlap(other.fit, fit)
        ]
        look = self._look(shot, fit) if near else np.empty(0)
        return any(other.likeness(look) > track.likeness(look) + OTHER_MARGIN for other in near)

    def _is_free(self, shot: Shot, fit: Fit) -> bool:
        """No other face is there, and none was deleted there."""
        place = faces.place_of(fit.to_face(), self._model.scheme)
        is_taken = any(is_same_place(fit.points, other.points) for other in shot.fits)
        return not is_taken and faces.nearest_place(place, shot.stored.deleted) is None

    def _accept(self, track: Track, shot: Shot, seen: Sighting) -> None:
        frame = shot.moment.frame
        since = (s.seen.get(track.name) for s in self._shots if s.moment.frame > track.read_at)
        spread_drift(list(filter(None, since)), seen)
        others = (t for t in self._tracks.values() if t is not track and t.seen_at >= frame - 1)
        is_alone = not any(_overlap(other.fit, seen.fit) for other in others)
        if not track.looks or (frame % LOOK_EVERY == 0 and is_alone):
            track.looks.append(self._look(shot, seen.fit))
        track.accept(frame, shot.photo, seen)
        shot.seen[track.name] = seen

    def _finish_oldest(self) -> tuple[int, ImageLabels]:
        shot = self._shots.popleft()
        done = {face: face for face in shot.stored.faces}
        for name, seen in sorted(shot.seen.items(), key=lambda each: (len(each[0]), each[0])):
            before, after = (
                [d.get(name) for d in self._done],
                [s.seen.get(name) for s in self._shots],
            )
            fit = smoothed(before, seen, after) if self._fitter.settings.smooth else seen.fit
            face = given = shot.given.get(name) or faces.blank_face(self._model.scheme)
            if not seen.is_fixed:
                face = replace(
                    faces.with_fit(given, fit),
                    anchors=None if faces.is_automatic(given) else given.anchors,
                )
            done[given] = replace(face, moment=replace(shot.moment, track=name))
        self._done.appendleft(shot.seen)
        return shot.moment.frame, replace(shot.stored, faces=tuple(done.values()), searched=True)


def _overlap(one: Fit, other: Fit) -> bool:
    apart = lengths(one.points.mean(axis=0) - other.points.mean(axis=0))
    return bool(apart < 1.5 * (radius(one.points) + radius(other.points)))

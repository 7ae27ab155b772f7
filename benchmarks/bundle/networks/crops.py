"""Crops for a response network to learn from: bent, winking, lopsided, covered and badly framed."""

from dataclasses import replace

import numpy as np
import torch

from benchmarks.bundle.networks.bank import (
    EYES,
    Bank,
    Faces,
    happens,
    normal,
    offsets,
    square,
    turned,
    uniform,
)
from benchmarks.bundle.networks.photography import covered, photographed

# Shares of the crops.
COVERED, WITH_OTHER_EYES, WITH_LOWERED_LIDS, CUT = 0.35, 0.12, 0.12, 0.1
# An eye that is narrower than this, in halves of the crop, is seen from the side and left alone.
PLAIN_EYE = 0.16


def _eye(points: torch.Tensor, first: int, last: int) -> tuple[torch.Tensor, torch.Tensor]:
    """Its centre, and the way from there to its right corner."""
    left, right = points[:, first, None], points[:, last, None]
    return (left + right) / 2, (right - left) / 2 + 1e-4


def _chosen_eyes(count: int) -> tuple[torch.Tensor, torch.Tensor]:
    """Mostly one eye alone, so that neither is read from the other."""
    which = uniform(0, 1, count, 1)
    return which < 0.6, which > 0.4


def lower_lids(points: torch.Tensor, places: torch.Tensor) -> None:
    """Moves upper lids down in `points`, and makes `places` read the skin above for them."""
    depth = uniform(0.3, 1.5, len(points), 1).clamp(max=1)
    for (first, up, last, low), chosen in zip(EYES, _chosen_eyes(len(points)), strict=True):
        centre, half = _eye(points, first, last)
        top, bottom = (
            9 / 8 * ((points[:, lid].mean(1, keepdim=True) - centre) / half).imag
            for lid in (up, low)
        )
        share = depth * chosen * (2 * half.abs() > PLAIN_EYE) * (bottom > top)
        points[:, up] += share * (points[:, low].flip(1) - points[:, up])
        inside = (places - centre) / half
        arch = (1 - inside.real**2).clamp(min=0)
        drop = share * (bottom - top) * arch
        height = top * arch + drop - inside.imag  # above the new lid
        # The lashes move as a whole, and the skin above them stretches.
        reach = ((drop + 0.6 - height) / (drop + 0.5)).clamp(0, 1) * (12 * height + 0.6).clamp(0, 1)
        places -= 1j * half * drop * reach


def lend_eyes(points, places, colours: torch.Tensor, donors: Faces) -> None:
    """Blends another face's eyes into `colours`, and puts their lids in `points`."""
    for (first, _, last, _), chosen in zip(EYES, _chosen_eyes(len(points)), strict=True):
        (centre, half), (theirs, their_half) = (
            _eye(each, first, last) for each in (points, donors.points)
        )
        chosen = chosen & (2 * half.abs() > PLAIN_EYE) & (2 * their_half.abs() > PLAIN_EYE)
        inside, eye = (places - centre) / half, slice(first, first + 6)
        distance = torch.hypot(inside.real / 1.55, (inside.imag + 0.1) / 1.0)[:, None]
        lent = donors.colours(theirs + their_half * inside)
        rim = ((distance - 0.9).abs() < 0.2).float()
        lent *= ((colours * rim).sum(2, True) + 1) / ((lent * rim).sum(2, True) + 1)
        colours.lerp_(lent, ((1.05 - distance) / 0.35).clamp(0, 1) * chosen[:, None])
        moved = centre + half * (donors.points[:, eye] - theirs) / their_half
        points[:, eye] = torch.where(chosen, moved, points[:, eye])


def _cut(faces: Faces) -> Faces:
    """Now and then the photo ends close to the face, or within it."""
    count = len(faces)

    def corner(sign: int) -> torch.Tensor:
        reach = torch.where(happens(CUT, count, 1, 1), uniform(0.4, 1.1, count, 1, 2), 9)
        return faces.within_photo(
            faces.centres + sign * faces.halves.abs() * torch.view_as_complex(reach)
        )

    return replace(faces, lows=corner(-1), highs=corner(1))


def _bending(points: torch.Tensor, looseness: float, bend: float):
    """A smooth map from the places of a training crop to those of the face's own, and its slope."""
    count = len(points)
    looseness = looseness * torch.where(happens(0.3, count, 1), 2.2, 1)
    slope = (looseness * offsets(0.05, 0.07, count, 1)).exp()
    shift, shear = looseness * offsets(0.035, 0.035, count, 1), offsets(0.035, 0.018, count, 1)
    # The middle of a face is nearest the camera, and moves most as the head turns.
    bumps = [(0, 0.6, bend * offsets(0.06, 0.035, count, 1))]
    # A brow, a mouth corner or any other part moves alone, as in a palsy.
    for choices in (points[:, 19:25:5], points[:, 48:55:6], points):
        chosen = torch.randint(choices.shape[1], (count, 1), device=points.device)
        width = uniform(0.13, 0.3, count, 1)
        pull = 0.3 * width * torch.view_as_complex(uniform(-1, 1, count, 1, 2))
        bumps.append((choices.gather(1, chosen), width, pull * happens(0.2 * bend, count, 1)))

    def bent(places: torch.Tensor) -> torch.Tensor:
        places = slope * places + shift
        moved = places + bend * shear * places.conj() - 0.4 * bumps[0][2]
        for centre, width, pull in bumps:
            moved = moved + pull * (-(((places - centre).abs() / width) ** 2)).exp()
        return moved

    return bent, slope


def face_crops(bank: Bank, count: int, side: int, looseness: float, bend: float = 1.0):
    """(count, 3, side, side) crops, and their points between -1 and 1."""
    faces = _cut(bank.draw(count))
    own = faces.points.clone()
    bent, slope = _bending(own, looseness, bend)
    places = bent(square(side))
    lent, lowered = (int(np.ceil(share * count)) for share in (WITH_OTHER_EYES, WITH_LOWERED_LIDS))
    lower_lids(own[-lowered:], places[-lowered:])
    colours = faces.colours(places)
    lend_eyes(own[:lent], places[:lent], colours[:lent], bank.draw(lent, donors=True))
    points = own / slope
    for _ in range(7):
        points = points + (own - bent(points)) / slope
    crops = colours.view(count, 3, side, side)
    some = torch.randperm(count, device=crops.device)[: int(np.ceil(COVERED * count))]
    crops[some] = covered(crops[some], points[some], bank)
    return photographed(crops), points


class NoFaces:
    """Crops that hold no face. Those views of scenes that look most like one are shown again."""

    def __init__(self, bank: Bank, count: int, side: int) -> None:
        self._bank, self._side, self._misplaced = bank, side, max(count // 4, 1)
        self._views = bank.scene_views(count - self._misplaced, smallest=0.15)

    def draw(self) -> torch.Tensor:
        count, places = self._misplaced, square(self._side)
        size, is_part = uniform(-0.7, 0.2, count, 1).exp(), happens(0.4, count, 1)
        away = uniform(1.0, 1.5, count, 1) * turned(uniform(-np.pi, np.pi, count, 1))
        # Beside the face, on one part of it, or on all of it but upside down.
        is_over = ~is_part & happens(0.3, count, 1)
        turn = torch.where(is_over, np.pi, 0) + normal(0.5, count, 1)
        centres = away * torch.where(is_over, 0.1, torch.where(is_part, 0.4, 1))
        halves = torch.where(is_part, 0.3 * size, size) * turned(turn)
        misplaced = self._bank.draw(count).colours(centres + halves * places)
        crops = torch.cat([self._bank.scene_colours(self._views, places), misplaced])
        return photographed(crops.view(-1, 3, self._side, self._side))

    def learn(self, scores: torch.Tensor) -> None:
        """`scores` are the network's, for the crops that were drawn last."""
        count = len(self._views)
        kept = self._views[scores[:count].topk(count // 3).indices]
        kept[:, 1] += kept[:, 2] * offsets(0.1, 0.1, len(kept))
        kept[:, 2] *= offsets(0.08, 0.15, len(kept)).exp()
        self._views = torch.cat([kept, self._bank.scene_views(count - len(kept), smallest=0.15)])

"""Ratings of a specimen without a photo, where nothing says that they share their axes."""

from dataclasses import replace

import numpy as np

from workbench.core.labels import Face
from workbench.core.scale import Scale, with_scale
from workbench.core.shape.geometry import to_complex, to_pairs
from workbench.io.formats.conventions import is_without_photo

# Raters on one photo differ point by point. Other axes move all points at once: by more than this
# share of the specimen's size, and by so many times the differences that remain.
LEAST_MOVE, TIMES_THE_REST = 0.05, 2.0


def in_frame_of(face: Face, first: Face) -> Face:
    """Turned, shifted and scaled onto `first` if it has other axes; or else `face` itself.

    It may be reflected too if it never had a photo, which would say which way its y points.
    """
    shared = ~(face.missing | first.missing)
    if shared.sum() < 3:
        return face
    given, target = to_complex(face.points), to_complex(first.points)[shared]
    centred, wanted = given - given[shared].mean(), target - target.mean()
    own_size, size = float(np.linalg.norm(centred[shared])), float(np.linalg.norm(wanted))
    if not (own_size and size):
        return face
    sides = (centred, centred.conj()) if is_without_photo(face) else (centred,)
    side = max(sides, key=lambda each: abs(np.vdot(each[shared], wanted)))
    turn = np.exp(1j * np.angle(np.vdot(side[shared], wanted)))
    laid = side * turn * size / own_size + target.mean()
    move, rest = (np.linalg.norm(laid[shared] - other) for other in (given[shared], target))
    if move <= max(LEAST_MOVE * size, TIMES_THE_REST * float(rest)):
        return face
    scale = Scale.of(face)
    face = replace(face, points=to_pairs(laid), anchors=None)
    return with_scale(face, scale and scale.enlarged(size / own_size))

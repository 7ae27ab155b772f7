"""Clips in which people take turns in one chair."""

from collections.abc import Iterator

import numpy as np

from benchmarks.support.clips import scene

STAY, CHANGE = 14, 10  # frames that each person sits, and that lie between two
CHAIR = (240, 145)
WAYS = ("cut", "empty chair", "walking", "fade to black", "dissolve")


def taking_turns(heads, way: str, size: float = 38) -> Iterator[tuple[np.ndarray, int | None]]:
    """Each picture, and the number of whoever sits in it; None between two."""

    def seated(number: int, frame: int, aside: float = 0):
        sway = frame / 6 + number
        place = (
            CHAIR[0] + aside + 4 * np.sin(sway),
            CHAIR[1] + 2 * np.cos(sway),
            0.04 * np.sin(sway),
        )
        return scene([heads[number]], [place], size)[0]

    for number in range(len(heads)):
        for step in range(CHANGE if number and way != "cut" else 0):
            share = (step + 1) / (CHANGE + 1)
            old, new = (number - 1, STAY + step), (number, step - CHANGE)
            nearer, near = old if share < 0.5 else new, abs(1 - 2 * share)
            if way == "empty chair":
                picture = scene([], [])[0]
            elif way == "walking":
                picture = seated(*nearer, aside=360 * (1 - near))
            elif way == "fade to black":
                picture = seated(*nearer) * near
            else:
                picture = (1 - share) * seated(*old) + share * seated(*new)
            yield picture.astype(np.uint8), None
        yield from ((seated(number, frame), number) for frame in range(STAY))

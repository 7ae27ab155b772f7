import numpy as np


def whole(size, rows, columns):
    """The `to_image` of maps that cover an image of this size."""
    x, y = size[1] / columns, size[0] / rows
    return np.array([[x, 0, x / 2 - 0.5], [0, y, y / 2 - 0.5]])


def crop(points, side=64, turn=0.0):
    """The `to_image` of a square around the points."""
    cell = 1.7 * np.ptp(points, axis=0).max() / side
    linear = cell * np.array([[np.cos(turn), -np.sin(turn)], [np.sin(turn), np.cos(turn)]])
    middle = (points.min(axis=0) + points.max(axis=0)) / 2
    return np.column_stack([linear, middle - linear @ [side / 2, side / 2]])


def heat(points, to_image, rows=64, columns=64, width=1.3):
    to_image = np.broadcast_to(to_image, (len(points), 2, 3))
    x, y = np.linalg.solve(to_image[..., :2], (points - to_image[..., 2])[..., None])[..., 0].T
    down, across = (
        np.exp(-0.5 * ((np.arange(count) - at[:, None]) / width) ** 2)
        for count, at in ((rows, y), (columns, x))
    )
    return (down[:, :, None] * across[:, None]).astype(np.float32)


def misleading(points, span, side=64):
    """Arrays by name. Every sixth map has a higher peak half an anchor distance off."""
    to_image, turns = crop(points, side), np.arange(len(points))
    false = points + span / 2 * np.column_stack([np.cos(turns), np.sin(turns)])
    values = heat(points, to_image, side, side)
    values[::6] = 0.7 * values[::6] + heat(false, to_image, side, side)[::6]
    return {"values": values, "to_image": to_image}


def apart(one, other):
    return np.linalg.norm(one - other, axis=-1).mean()

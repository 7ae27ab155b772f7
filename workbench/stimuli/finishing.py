"""Masks, grey, and one mean and contrast for all."""

import numpy as np

from workbench.core.arrays import Floats, Image
from workbench.core.scheme import Scheme
from workbench.stimuli.masks import mask_of
from workbench.stimuli.recipe import MASKS, Recipe
from workbench.stimuli.texture import LUMA
from workbench.stimuli.warping import to_bytes

Tone = tuple[float, float]  # the mean and standard deviation of the brightness


def tone_of(picture: Floats, points: Floats, scheme: Scheme, recipe: Recipe) -> Tone:
    """Within the mask, or else the outline."""
    weights = mask_of(picture, points, scheme, recipe.mask or MASKS[:1]) + 1e-9
    grey = picture @ LUMA
    mean = float(np.average(grey, weights=weights))
    return mean, float(np.sqrt(np.average((grey - mean) ** 2, weights=weights)))


def finished(
    picture: Floats, points: Floats, scheme: Scheme, recipe: Recipe, tone: Tone | None
) -> Image:
    """Grey or RGB, with alpha on transparency. `tone` is what it should have."""
    feather = recipe.feather / 100 * picture.shape[1]
    alpha = mask_of(picture, points, scheme, recipe.mask, feather) if recipe.mask else None
    if tone:
        mean, spread = tone_of(picture, points, scheme, recipe)
        picture = (picture - mean) * (tone[1] / max(spread, 1e-3)) + tone[0]
    ground = np.array(recipe.ground or (0, 0, 0), np.float32)
    if recipe.grey:
        picture, ground = (picture @ LUMA)[..., None], ground @ LUMA[:, None]
    if alpha is not None:
        if recipe.ground is None:  # What cannot be seen is not passed on.
            picture = np.dstack([picture * (alpha >= 0.5 / 255)[..., None], 255 * alpha])
        else:
            picture = ground + (picture.clip(0, 255) - ground) * alpha[..., None]
    return to_bytes(picture[..., 0] if picture.shape[2] == 1 else picture)

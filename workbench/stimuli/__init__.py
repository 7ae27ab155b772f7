"""Aligned, masked, averaged and morphed pictures, each with its points."""

from workbench.stimuli.making import Order, Pictures
from workbench.stimuli.output import write_pictures
from workbench.stimuli.recipe import Recipe

__all__ = ["Order", "Pictures", "Recipe", "write_pictures"]

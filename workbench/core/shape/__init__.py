"""Shapes: their geometry, their model, and what anchors and pins say about them."""

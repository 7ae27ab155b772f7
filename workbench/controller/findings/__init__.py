"""Scales, measures, shapes, comparisons and pictures of the open project."""

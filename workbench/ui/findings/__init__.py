"""Scales, measures, shapes, comparisons and pictures."""

"""Formats that are lines of numbers."""

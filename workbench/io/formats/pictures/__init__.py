"""Exports that write pictures: aligned crops, and the frames of clips."""

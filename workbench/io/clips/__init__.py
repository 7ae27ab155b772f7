"""Video files. PyAV is slow to load, and `names` does without it."""

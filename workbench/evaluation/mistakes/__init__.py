"""Ranks labelled faces by how likely they are wrong, and says why."""

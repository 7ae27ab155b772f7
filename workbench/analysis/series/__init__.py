"""Measures over time: each track's curves, its blinks, and its movements from rest."""

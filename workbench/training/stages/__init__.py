"""Trains each kind of stage."""

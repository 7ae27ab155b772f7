"""Fitting stored faces and many photos, without Qt."""

"""Painting photos, points and maps through a viewport. Nothing here knows the project."""

"""The current face, and the ways to change it."""

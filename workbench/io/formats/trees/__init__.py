"""Formats in JSON and XML."""

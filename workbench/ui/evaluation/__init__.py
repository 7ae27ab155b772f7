"""Measuring the model against the project's labels."""

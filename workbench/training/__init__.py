"""Turns labelled faces into the models that the core runs."""

"""Rebuilds what ships with the product: the models and the synthetic samples."""

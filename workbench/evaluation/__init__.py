"""Measures models against labels, and finds likely mistakes in labels."""

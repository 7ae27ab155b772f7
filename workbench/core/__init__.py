"""The numerics and the data types: NumPy and the standard library only."""

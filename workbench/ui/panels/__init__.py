"""The docks and bars around the canvas, one module each."""

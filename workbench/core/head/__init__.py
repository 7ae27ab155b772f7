"""A 3-D head, and its pose in a picture. Its axes are x right, y up and z toward the viewer."""

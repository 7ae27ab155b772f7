"""The large view of the open photo: what is drawn on it, and what the mouse does there."""

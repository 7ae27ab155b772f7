"""Playing, plotting and correcting the clip or sequence that the cursor is in."""

"""From labels to the augmented views that stages learn from."""

"""The scheme editor, guided placing and training."""

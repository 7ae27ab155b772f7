"""The open project, its undo history and its model."""

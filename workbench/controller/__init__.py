"""The open project, edits and undo, the refit queue and long jobs. No widgets."""

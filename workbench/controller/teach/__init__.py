"""Teaching the workbench new points: schemes, placing by hand, training and the queue."""

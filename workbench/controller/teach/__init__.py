"""Teaching the workbench new points: schemes, placing by hand and training."""

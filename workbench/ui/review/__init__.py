"""Finding mistakes in labels, and giving faces their subjects."""

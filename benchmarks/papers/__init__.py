"""The experiments of the two papers, under both presets."""

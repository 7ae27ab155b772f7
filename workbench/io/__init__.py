"""Files: images, labels, schemes, models and projects, and face detection."""

"""The specimen sheet: a table of the user's own columns, with one that names the photo or ID."""

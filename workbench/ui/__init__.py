"""The window. It reports intent and draws state, and owns no data."""

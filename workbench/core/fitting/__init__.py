"""How stages are run as a pipeline, and what comes of it."""

"""The project: one SQLite file that holds a set of photos' labels."""

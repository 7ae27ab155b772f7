"""The project's photos: listed, loaded, watched and searched."""

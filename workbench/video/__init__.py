"""Following faces through clips and sequences of photos, and carrying corrections along."""

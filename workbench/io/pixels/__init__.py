"""From stored samples to the upright, 8-bit pictures that photos and frames both become."""

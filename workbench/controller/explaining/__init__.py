"""What the Explain workspace asks for beyond the live fit."""

"""What the analyses write: tables for R, and a page for people."""

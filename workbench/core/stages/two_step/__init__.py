"""Two-step alignment: `aam` fits the inner points, and then `asm` the outer ones."""

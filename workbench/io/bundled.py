"""Where the files that ship with the product are."""

from pathlib import Path


def bundled_folder(name: str) -> Path:
    """`resources` or `sample_data`: inside the package in a wheel, beside it in a checkout."""
    package = Path(__file__).resolve().parent.parent
    return package / name if (package / name).is_dir() else package.parent / name

"""A scheme as one line of text, for label files to carry."""

import json

from workbench.core.scheme import Scheme
from workbench.io.schemes import bundled_schemes, load_scheme, scheme_from_dict, scheme_to_dict


def scheme_to_text(scheme: Scheme) -> str:
    """A bundled scheme's name, or JSON."""
    if is_bundled(scheme):
        return scheme.name
    return json.dumps(scheme_to_dict(scheme), separators=(",", ":"))


def scheme_from_text(text: str) -> Scheme | None:
    """None for text that we did not write."""
    if text in bundled_schemes():
        return load_scheme(text)
    if not text.startswith('{"version"'):
        return None
    try:
        return scheme_from_dict(json.loads(text))
    except (ValueError, RecursionError) as error:
        raise ValueError(f"the scheme in the file is damaged: {error}") from error


def is_bundled(scheme: Scheme) -> bool:
    return scheme.name in bundled_schemes() and scheme == load_scheme(scheme.name)

"""Texts that speak of faces, or of a scheme's own object. A user's word is never inflected."""

from string import Template
from typing import Self


class Noun(str):
    """A word that carries its other forms. One that is not given is put in a way that fits any."""

    many: str
    indefinite: str

    def __new__(cls, one: str, many: str = "", indefinite: str = "") -> Self:
        noun = super().__new__(cls, one)
        noun.many, noun.indefinite = many or "objects", indefinite or f"one {one}"
        return noun


FACE, OBJECT = Noun("face", "faces", "a face"), Noun("object", "objects", "an object")


def plural(noun: str) -> str:
    """Plain text is one of our own words, which are all regular."""
    if isinstance(noun, Noun):
        return noun.many
    if noun.endswith("y") and noun[-2] not in "aeiou":
        return f"{noun[:-1]}ies"
    return noun + ("es" if noun.endswith(("s", "x", "ch", "sh")) else "s")


def worded(template: str, noun: Noun) -> str:
    """Fills in `$face`, `$faces` and `$a_face`, and the same with a capital."""
    forms = {"face": noun, "faces": noun.many, "a_face": noun.indefinite}
    capitals = {key.capitalize(): form[:1].upper() + form[1:] for key, form in forms.items()}
    return Template(template).safe_substitute(forms | capitals)

"""Texts are written of faces. Other objects put their own word in."""

import re

_FACE = re.compile(r"(?:\b([Aa])n? )?&?\b([Ff])&?ace(s?)\b(?!-)")


def plural(noun: str) -> str:
    for ending, many in ((r"(?<=lea|cal|hoo)f$", "ves"), (r"(?<=[^aeiou])y$", "ies")):
        if re.search(ending, noun):
            return re.sub(ending, many, noun)
    if noun.endswith("fish"):
        return noun
    return noun + ("es" if noun.endswith(("s", "x", "ch", "sh")) else "s")


def worded(text: str, noun: str) -> str:
    """For our own texts only: a user's, such as a file's name, must stay as it is."""

    def other(match: re.Match[str]) -> str:
        article, initial, is_many = match.groups()
        word = plural(noun) if is_many else noun
        word = word[:1].upper() + word[1:] if initial == "F" else word
        return f"{article}{'n' * (word[:1].lower() in 'aeio')} {word}" if article else word

    return text if noun == "face" else _FACE.sub(other, text)

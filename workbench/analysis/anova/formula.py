"""A model as R writes it, such as `size + species * site`, taken apart into its terms."""

import re
from collections.abc import Collection
from difflib import get_close_matches
from typing import NamedTuple, NoReturn

from workbench.io.errors import RequestError
from workbench.io.text import listed, quoted

MOST_TERMS, LONGEST = 64, 300
FUNCTIONS = ("factor", "log")
_SIGNS = "-+*/:()"


class Name(NamedTuple):
    column: str
    function: str = ""  # one of FUNCTIONS

    def __str__(self) -> str:
        return f"{self.function}({self.column})" if self.function else self.column


Term = tuple[Name, ...]
_Terms = list[frozenset[Name]]


def title_of(term: Term) -> str:
    return ":".join(map(str, term))


def terms_of(formula: str, columns: Collection[str]) -> list[Term]:
    """In R's order: single columns as they are written, then pairs, and so on."""
    if len(formula) > LONGEST:
        raise RequestError(f"the test is longer than the limit of {LONGEST} characters")
    parser = _Parser(" ".join(formula.rpartition("~")[2].lower().split()), columns)
    terms = parser.sum()
    if parser.words:
        parser.refuse("a sign such as + or *")
    if not terms:
        raise RequestError(f"the test {quoted(formula)} leaves no term")
    return [tuple(sorted(term, key=parser.names.index)) for term in sorted(terms, key=len)]


def as_written(column: str) -> str:
    """So that a formula takes it for one name."""
    return f"`{column}`" if re.search(r"[^\w ]", column) else column


class _Parser:
    def __init__(self, text: str, columns: Collection[str]) -> None:
        self._text, self._columns = text.replace("×", "*"), columns
        # A column's name may hold signs, as `mass (g)` does.
        known = [rf"{re.escape(name)}(?=\s*(?:[{_SIGNS}]|$))" for name in columns]
        words = [*sorted(known, key=len, reverse=True), "`[^`]+`", f"[{_SIGNS}]"]
        found = re.findall("|".join([*words, rf"[^{_SIGNS}\s][^{_SIGNS}]*"]), self._text)
        self.words: list[str] = [word.strip() for word in found]
        self.names: list[Name] = []

    def sum(self) -> _Terms:
        terms = self._product()
        while sign := self._take("+", "-"):
            other = self._product()
            terms = _united(terms, other) if sign == "+" else [t for t in terms if t not in other]
        return terms

    def refuse(self, wanted: str) -> NoReturn:
        where = f"before {quoted(self.words[0])}" if self.words else "at its end"
        raise RequestError(f"the test {quoted(self._text)} needs {wanted} {where}")

    def _product(self) -> _Terms:
        terms = self._interaction()
        while sign := self._take("*", "/"):
            other = self._interaction()
            if sign == "*":
                terms = _united(terms, other, _crossed(terms, other))
            else:
                terms = _united(terms, _crossed([frozenset().union(*terms)], other))
        return terms

    def _interaction(self) -> _Terms:
        terms = self._operand()
        while self._take(":"):
            terms = _united(_crossed(terms, self._operand()))
        return terms

    def _operand(self) -> _Terms:
        function = self._take(*FUNCTIONS) if self.words[1:2] == ["("] else ""
        if not self._take("("):
            return self._name("")
        terms = self._name(function) if function else self.sum()
        if not self._take(")"):
            self.refuse("a closing bracket")
        return terms

    def _name(self, function: str) -> _Terms:
        if not self.words or self.words[0] in _SIGNS:
            self.refuse("a column's name")
        column = self.words.pop(0).strip("`'\"")
        if column not in self._columns:
            close = get_close_matches(column, self._columns, n=1)
            hint = f"did you mean {close[0]}?" if close else "a specimen sheet adds more."
            raise RequestError(
                f"there is no column {quoted(column)} to test, only"
                f" {listed(list(self._columns), 20)}; {hint}"
            )
        self.names.append(name := Name(column, function))
        return [frozenset([name])]

    def _take(self, *wanted: str) -> str:
        return self.words.pop(0) if self.words and self.words[0] in wanted else ""


def _crossed(some: _Terms, others: _Terms) -> _Terms:
    return [one | other for one in some for other in others]


def _united(*lists: _Terms) -> _Terms:
    terms = list(dict.fromkeys(term for each in lists for term in each))
    if len(terms) > MOST_TERMS:
        raise RequestError(f"the test has more terms than the limit of {MOST_TERMS}")
    return terms

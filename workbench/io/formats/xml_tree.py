"""XML read piece by piece, with line numbers, and without expanding entities."""

import re
from collections.abc import Callable, Iterator, Mapping
from contextlib import contextmanager
from dataclasses import dataclass, field
from pathlib import Path
from xml.sax import SAXParseException
from xml.sax.handler import ContentHandler
from xml.sax.saxutils import escape, quoteattr
from xml.sax.xmlreader import AttributesImpl, Locator

from defusedxml import DefusedXmlException

from workbench.core.errors import WorkbenchError
from workbench.io.limits import MAX_LABEL_BYTES, MAX_NESTING, check_file_size
from workbench.io.text import fault, quoted

DECLARATION = '<?xml version="1.0" encoding="UTF-8"?>\n'
_NOT_IN_XML = re.compile(r"[\x00-\x08\x0b\x0c\x0e-\x1f\ufffe\uffff]")


class _XmlFaultError(Exception):
    def __init__(self, line: int, cause: object) -> None:
        super().__init__(cause)
        self.line = line


@dataclass(slots=True)
class Element:
    tag: str
    attributes: dict[str, str]
    line: int
    children: list["Element"] = field(default_factory=list)
    pieces: list[str] = field(default_factory=list)

    def __getitem__(self, attribute: str) -> str:
        if attribute not in self.attributes:
            raise _XmlFaultError(self.line, f"<{self.tag}> has no {attribute}")
        return self.attributes[attribute]

    @property
    def text(self) -> str:
        return "".join(self.pieces).strip()

    def all(self, tag: str) -> list["Element"]:
        return [child for child in self.children if child.tag == tag]

    def text_of(self, tag: str) -> str:
        return "".join(child.text for child in self.all(tag))

    @contextmanager
    def blamed(self) -> Iterator[None]:
        """A ValueError in the body is told with this element's line."""
        try:
            yield
        except ValueError as error:
            raise _XmlFaultError(self.line, error) from error


def parse_xml(path: Path, root: str, takers: Mapping[str, Callable[[Element], None]]) -> None:
    """Hands each complete element to the taker of its tag, and then forgets it."""
    from defusedxml.expatreader import create_parser

    parser, builder = create_parser(), _Builder(root, takers)
    parser.setContentHandler(builder)
    try:
        check_file_size(path, MAX_LABEL_BYTES)
        with path.open("rb") as file:
            try:
                parser.parse(file)
            except DefusedXmlException as error:
                raise fault(path, builder.line, "XML entities are not read") from error
            except (LookupError, ValueError) as error:
                raise fault(path, 1, f"its encoding cannot be read: {error}") from error
    except OSError as error:
        raise WorkbenchError(f"{path}: cannot be read: {error.strerror or error}") from error
    except SAXParseException as error:
        raise fault(path, builder.line, f"not valid XML: {error.getMessage()}") from error
    except _XmlFaultError as error:
        raise fault(path, error.line, error) from error


def attributes(**values: object) -> str:
    return " ".join(f"{key}={quoteattr(_legal(str(value)))}" for key, value in values.items())


def text_element(tag: str, text: str) -> str:
    return f"<{tag}>{escape(_legal(text))}</{tag}>"


def _legal(text: str) -> str:
    if _NOT_IN_XML.search(text):
        raise WorkbenchError(f"XML cannot hold the control character in {quoted(text)}")
    return text


class _Builder(ContentHandler):
    def __init__(self, root: str, takers: Mapping[str, Callable[[Element], None]]) -> None:
        super().__init__()
        self._root = root
        self._takers = takers
        self._open: list[Element] = []
        self._position = Locator()

    @property
    def line(self) -> int:
        return self._position.getLineNumber() or 1

    def setDocumentLocator(self, locator: Locator) -> None:
        self._position = locator

    def startElement(self, name: str, attrs: AttributesImpl) -> None:
        if not self._open and name != self._root:
            raise _XmlFaultError(self.line, f"expected <{self._root}>, not <{name[:40]}>")
        if len(self._open) == MAX_NESTING:
            raise _XmlFaultError(self.line, f"nested deeper than the limit of {MAX_NESTING} levels")
        self._open.append(Element(name, dict(attrs.items()), self.line))

    def characters(self, content: str) -> None:
        if self._open[-1].pieces or not content.isspace():
            self._open[-1].pieces.append(content)

    def endElement(self, name: str) -> None:
        element = self._open.pop()
        if name in self._takers:
            with element.blamed():
                self._takers[name](element)
        elif self._open:
            self._open[-1].children.append(element)

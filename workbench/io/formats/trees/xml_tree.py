"""XML files, read and written piece by piece, and without expanding entities."""

import re
from collections.abc import Iterator
from io import StringIO
from pathlib import Path
from xml.etree.ElementTree import Element, ParseError, SubElement, indent, tostring

from defusedxml import DefusedXmlException
from defusedxml.ElementTree import iterparse

from workbench.core.errors import WorkbenchError
from workbench.io.errors import FileError, ForeignFileError
from workbench.io.limits import MAX_NESTING
from workbench.io.text import quoted, read_text

DECLARATION = '<?xml version="1.0" encoding="UTF-8"?>\n'
_NOT_IN_XML = re.compile(r"[\x00-\x08\x0b\x0c\x0e-\x1f\ufffe\uffff]")


def read_elements(path: Path, root: str, *tags: str) -> Iterator[Element]:
    """Each complete element with one of the tags. It is emptied when the next is asked for."""
    depth = 0
    try:
        for event, element in iterparse(StringIO(read_text(path)), ("start", "end")):
            if depth == 0 and element.tag != root:
                raise ForeignFileError
            depth += 1 if event == "start" else -1
            if depth > MAX_NESTING:
                raise FileError(path, f"is nested deeper than the limit of {MAX_NESTING} levels")
            if event == "end" and element.tag in tags:
                yield element
                element.clear()
    except DefusedXmlException as error:
        raise FileError(path, "XML entities are not read") from error
    except ParseError as error:
        raise FileError(path, f"not valid XML: {error}") from error


def attribute(element: Element, name: str) -> str:
    if name not in element.attrib:
        raise ValueError(f"<{element.tag}> has no {name}")
    return element.attrib[name]


def node(parent: Element | None, tag: str, text: str = "", /, **attributes: object) -> Element:
    values = {key: str(value) for key, value in attributes.items()}
    element = Element(tag, values) if parent is None else SubElement(parent, tag, values)
    element.text = text
    return element


def xml_text(element: Element) -> str:
    indent(element)
    text = tostring(element, "unicode")
    if found := _NOT_IN_XML.search(text):
        near = text[max(found.start() - 20, 0) : found.end()]
        raise WorkbenchError(f"XML cannot hold the control character in {quoted(near)}")
    return text + "\n"

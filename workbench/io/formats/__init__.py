"""Label files. `registry` holds the one table of formats; each format has a module."""

from workbench.io.formats.base import Format
from workbench.io.formats.conventions import Convention
from workbench.io.formats.losses import export_notes
from workbench.io.formats.reading import format_of, read_labels, source_files
from workbench.io.formats.recognition import folder_contents, is_label_file
from workbench.io.formats.registry import FORMATS
from workbench.io.formats.writing import approved_faces, output_format, write_labels

__all__ = [
    "FORMATS",
    "Convention",
    "Format",
    "approved_faces",
    "export_notes",
    "folder_contents",
    "format_of",
    "is_label_file",
    "output_format",
    "read_labels",
    "source_files",
    "write_labels",
]

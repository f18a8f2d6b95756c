"""All that a plugin's reader needs. docs/plugins.md shows how to write one."""

from hopline.core.batches import Edge, End, Node
from hopline.core.errors import FileError
from hopline.sources.file import File
from hopline.sources.format import Format

__all__ = ["Edge", "End", "File", "FileError", "Format", "Node"]

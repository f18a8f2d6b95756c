"""A store's folder: the file that marks it and gives its format, and a folder for each tenant."""

from __future__ import annotations

import json
import re
from pathlib import Path

from hopline.core.errors import HoplineError
from hopline.engines.embedded.record.store_file import FORMAT
from hopline.files.durable import replace_text

MARKER = "hopline-store.json"


def is_store(root: Path) -> bool:
    return (root / MARKER).is_file()


def is_vacant(root: Path) -> bool:
    """Whether a store may be made here. Another process may be writing the marker at this moment."""
    return not root.exists() or (root.is_dir() and all(MARKER in path.name for path in root.iterdir()))


def check_format(root: Path) -> int:
    """The store's format, which this release can read."""
    try:
        found = int(json.loads((root / MARKER).read_bytes())["format"])
    except (OSError, ValueError, KeyError, TypeError) as error:
        raise HoplineError(
            f"{root / MARKER} can't be read, so the store's format is unknown: {error}"
        ) from None
    if found > FORMAT:
        raise HoplineError(
            f"The store at {root} has format {found}, and this Hopline reads up to format {FORMAT}. Upgrade Hopline."
        )
    return found


def create_store(root: Path) -> None:
    # In this order, a store that another process is making passes one test or the other.
    if is_vacant(root):
        root.mkdir(parents=True, exist_ok=True)
        mark_format(root)
        replace_text(root / ".gitignore", "# A Hopline store holds private notes and an audit log.\n*\n")
    elif not is_store(root):
        raise HoplineError(f"{root} holds other files. A store needs a missing or empty folder.")


def mark_format(root: Path) -> None:
    """From now on, releases that know only an earlier format refuse the store."""
    replace_text(root / MARKER, json.dumps({"format": FORMAT}) + "\n")


def tenant_folder(root: Path, tenant: str) -> Path:
    # Capitals are marked, so that tenants stay apart on a file system that ignores case.
    return root / ("tenant-" + re.sub("[A-Z]", lambda capital: f"+{capital[0].lower()}", tenant))

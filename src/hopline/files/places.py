"""Where Hopline keeps what belongs to no store."""

from __future__ import annotations

import os
import re
from hashlib import sha256
from pathlib import Path


def state_folder(graph: str) -> Path:
    """The user's folder for one graph that has none of its own. `graph` must hold no password."""
    home = (
        os.environ.get("XDG_STATE_HOME") or os.environ.get("LOCALAPPDATA") or Path.home() / ".local" / "state"
    )
    readable = re.sub(r"[^A-Za-z0-9]+", "-", graph)[-40:].strip("-")
    return Path(home) / "hopline" / f"{readable}-{sha256(os.fsencode(graph)).hexdigest()[:12]}"

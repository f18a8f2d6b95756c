"""Whether Ladybug can run here. Only Cypher, attached databases and the upgrade of old stores need it."""

from __future__ import annotations

from hopline.core.errors import EngineError


class LadybugMissing(EngineError):
    """Its message names the cause and the cure."""


def require_ladybug() -> None:
    try:
        import ladybug

        # The package loads its native library only when something needs it.
        _ = ladybug.version
    except (ImportError, OSError, RuntimeError) as error:
        raise LadybugMissing(
            f"Ladybug can't be loaded here ({error}). Install it with: pip install 'ladybug>=0.22,<0.23'. "
            "On Windows and macOS it also needs OpenSSL 3, which its wheels don't hold, and it has no wheel for "
            "macOS 14 or older. Only Cypher, ladybug:// and the upgrade of a format 1 store need it."
        ) from None

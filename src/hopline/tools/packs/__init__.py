"""Packs: a domain's vocabulary, prompt and tools, as data."""

from hopline.tools.packs.functions import pack_function
from hopline.tools.packs.loading import Pack, load_pack

__all__ = ["Pack", "load_pack", "pack_function"]

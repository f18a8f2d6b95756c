"""Packs: a domain's vocabulary, prompt and tools, as data."""

from hopline.packs.functions import pack_function
from hopline.packs.loader import load_pack

__all__ = ["load_pack", "pack_function"]

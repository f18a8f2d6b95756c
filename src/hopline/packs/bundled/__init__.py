"""The bundled packs. Each folder holds a `pack.yaml`, a fictional `demo.yaml`, and any Python that its tools need."""

from hopline.packs.bundled.demos import BUNDLED, demo_sources

__all__ = ["BUNDLED", "demo_sources"]

"""Texts as vectors, from a local ONNX model. Nothing is loaded or downloaded unless the user names a model."""

from __future__ import annotations

import os
from collections.abc import Callable, Sequence
from functools import cache
from pathlib import Path
from threading import Lock
from typing import Any

import numpy as np
from numpy.typing import ArrayLike, NDArray

from hopline.core.errors import HoplineError, MissingExtra

Vectors = NDArray[np.float32]
Embed = Callable[[Sequence[str]], ArrayLike]
"""Gives one vector for each text."""

_MOST_KEPT = 100_000
_loading = Lock()


def embed(texts: Sequence[str], model: str) -> Vectors:
    """A unit vector for each text, so that `a @ b.T` is cosine similarity.

    `model` is one of fastembed's names, or else a Hugging Face repository or a folder that holds a
    mean-pooled `onnx/model.onnx`.
    """
    if not texts:
        return np.empty((0, 0), np.float32)
    with _loading:
        encoder, known = _encoder(model), _known(model)
        if len(known) > _MOST_KEPT:
            known.clear()
        fresh = [text for text in dict.fromkeys(texts) if text not in known]
        known.update(zip(fresh, encoder.embed(fresh) if fresh else (), strict=True))
        return unit([known[text] for text in texts])


def unit(vectors: ArrayLike) -> Vectors:
    rows = np.asarray(vectors, np.float32)
    scaled: Vectors = rows / np.maximum(np.linalg.norm(rows, axis=1, keepdims=True), 1e-12)
    return scaled


@cache
def _known(model: str) -> dict[str, Vectors]:
    """Names and relation words come up again and again."""
    return {}


@cache
def _encoder(model: str) -> Any:
    # onnxruntime reports usage to its maker unless this is set before it is imported.
    os.environ.setdefault("ORT_DISABLE_TELEMETRY", "1")
    try:
        from fastembed import TextEmbedding
        from fastembed.common.model_description import ModelSource, PoolingType
    except ImportError:
        raise MissingExtra("embeddings", "The embeddings setting") from None
    try:
        if model.lower() not in {each["model"].lower() for each in TextEmbedding.list_supported_models()}:
            TextEmbedding.add_custom_model(model, PoolingType.MEAN, True, ModelSource(hf=model), dim=0)
        return TextEmbedding(model, specific_model_path=model if Path(model).is_dir() else None)
    except Exception as error:
        raise HoplineError(f"The embedding model '{model}' can't be loaded: {error}") from error

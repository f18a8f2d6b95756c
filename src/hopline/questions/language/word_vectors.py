"""A vector for each of some 8,000 common words, nearer the more alike they are. `training/` writes them."""

from __future__ import annotations

from functools import cache
from importlib.resources import files

import numpy as np
from numpy.typing import NDArray


@cache
def word_vectors() -> dict[str, NDArray[np.float32]]:
    with files(__package__).joinpath("word_vectors.npz").open("rb") as file, np.load(file) as stored:
        words = map(bytes.decode, stored["words"].tolist())
        return dict(zip(words, stored["vectors"] / np.float32(stored["steps"]), strict=True))

"""Writes the classifier's word vectors: `python -m training.distil_vectors`.

Each word goes alone through all-MiniLM-L6-v2 (Apache-2.0, by the Sentence-Transformers authors), which this
downloads. It needs the `embeddings` extra. Neither training nor answering does, since the result is in the package.
"""

from __future__ import annotations

from importlib.resources import files
from itertools import groupby

import numpy as np
import onnxruntime
from huggingface_hub import hf_hub_download
from tokenizers import Tokenizer

from hopline.text.words import words_in
from training.wordings import FOLDER, NONSENSE

VECTORS = FOLDER.parent / "src/hopline/questions/language/word_vectors.npz"

_MODEL = "Xenova/all-MiniLM-L6-v2"
_COMMONEST = 7_000
_DIMENSIONS = 96
_STEPS = 100
"""A vector has length 1, and each of its numbers is kept as a count of these."""


def main() -> None:
    tokenizer = Tokenizer.from_file(hf_hub_download(_MODEL, "tokenizer.json"))
    tokenizer.no_padding()
    session = onnxruntime.InferenceSession(hf_hub_download(_MODEL, "onnx/model.onnx"))
    # The tokenizer lists its whole words with the commonest first.
    listed = sorted(tokenizer.get_vocab(), key=tokenizer.token_to_id)
    common = [word for word in listed if _is_a_word(word)][:_COMMONEST]
    sources = [*FOLDER.rglob("*.txt"), files("hopline.questions.language") / "lexicon.txt"]
    own = {word.form for path in sources for word in words_in(path.read_text(encoding="utf-8"))}
    pieces = {word: tokenizer.encode(word).ids for word in sorted({*common, *own}) if _is_a_word(word)}
    words = sorted(pieces, key=lambda word: len(pieces[word]))
    batches = []
    for _, alike in groupby(words, lambda word: len(pieces[word])):
        ids = np.array([pieces[word] for word in alike])
        inputs = {"input_ids": ids, "attention_mask": np.ones_like(ids), "token_type_ids": np.zeros_like(ids)}
        batches.append(session.run(None, inputs)[0].mean(axis=1))
    whole = np.vstack(batches)
    # The directions in which the words of questions differ most, and not those of English at large.
    taught = whole[[word in own for word in words]]
    axes = np.linalg.svd(taught - taught.mean(axis=0), full_matrices=False).Vh[:_DIMENSIONS]
    vectors = (whole - taught.mean(axis=0)) @ axes.T
    vectors *= _STEPS / np.linalg.norm(vectors, axis=1, keepdims=True)
    np.savez_compressed(
        VECTORS, words=np.array(words, "S"), vectors=vectors.round().astype(np.int8), steps=_STEPS
    )


def _is_a_word(text: str) -> bool:
    return text.isascii() and text.isalpha() and 1 < len(text) < 20 and text != NONSENSE


if __name__ == "__main__":
    main()

"""Compares passages with a query by meaning. A passage is embedded when a search first needs it, and only once."""

import os
import re
import threading
import time
from collections.abc import Sequence
from itertools import islice
from pathlib import Path
from typing import Any

from ....schema.errors import VmaoError
from ..indexing.catalog import Address, Catalog

TOKENS = 96
"""How much of a passage is embedded. Its opening says what it is about, and cost grows with length."""
RETRY_AFTER = 600
_FILES = ("tokenizer.json", "onnx/model.onnx")
_FIGURES = re.compile(r"[\d$%(),.]*\d[\d$%(),.]*|[$_—]+|Table of Contents")

_loading = threading.Lock()
_models: dict[str, "_Embedder"] = {}
_failures: dict[str, tuple[float, str]] = {}


class EmbeddingError(VmaoError):
    """The model can't be downloaded or loaded. The message is a warning for the reader."""


def similarities(query: str, addresses: Sequence[Address], catalog: Catalog, name: str) -> dict[Address, float]:
    """Return each passage's cosine with `query`, by the model `name`. Raises `EmbeddingError` if that can't load."""
    model = _load(name)
    vectors = catalog.vectors(addresses, name)
    missing = (address for address in addresses if address not in vectors)
    while batch := list(islice(missing, 64)):
        with model.busy:  # Parallel workers often want the same pages.
            made = catalog.vectors(batch, name)
            passages = catalog.at(address for address in batch if address not in made)
            made |= {address: model.embed(passage.text).tobytes() for address, passage in passages.items()}
            catalog.keep_vectors(made, name)
        vectors |= made
    return dict(zip(vectors, model.cosines(query, list(vectors.values())), strict=True))


class _Embedder:
    def __init__(self, name: str) -> None:
        tokenizer, weights = (_fetch(name, file) for file in _FILES)
        import numpy
        import onnxruntime
        from tokenizers import Tokenizer

        runtime: Any = onnxruntime
        runtime.disable_telemetry_events()
        options = runtime.SessionOptions()
        options.add_session_config_entry("session.intra_op.allow_spinning", "0")
        self._numpy: Any = numpy
        self._tokenizer = Tokenizer.from_file(tokenizer).compile()
        self._session = runtime.InferenceSession(weights, options, providers=["CPUExecutionProvider"])
        self.busy = threading.Lock()

    def embed(self, text: str) -> Any:
        words = " ".join(_FIGURES.sub(" ", text[:2_000]).split())
        *start, last = self._tokenizer.encode(words, padding=None, truncation=None).ids
        ids = self._numpy.array([[*start[: TOKENS - 1], last]], dtype="int64")
        inputs = {"input_ids": ids, "attention_mask": ids * 0 + 1, "token_type_ids": ids * 0}
        vector = self._session.run(None, {i.name: inputs[i.name] for i in self._session.get_inputs()})[0][0].mean(0)
        return (vector / self._numpy.linalg.norm(vector)).astype("float16")

    def cosines(self, query: str, vectors: Sequence[bytes]) -> list[float]:
        target = self.embed(query).astype("float32")
        matrix = self._numpy.frombuffer(b"".join(vectors), "float16").reshape(-1, len(target))
        return (matrix.astype("float32") @ target).tolist()


def _load(name: str) -> _Embedder:
    with _loading:
        if name not in _models and (name not in _failures or time.monotonic() > _failures[name][0]):
            try:
                _models[name] = _Embedder(name)
            except Exception as error:  # The hub, the network and the runtime each raise their own.
                _failures[name] = (time.monotonic() + RETRY_AFTER, type(error).__name__)
        if name not in _models:
            cause = f"the embedding model {name} can't be had ({_failures[name][1]})"
            raise EmbeddingError(f"Documents were searched by keyword only: {cause}.")
        return _models[name]


def _fetch(name: str, file: str) -> str:
    if (folder := Path(name).expanduser()).is_dir():
        return str(folder / file)
    os.environ.setdefault("HF_HUB_DISABLE_TELEMETRY", "1")
    import huggingface_hub

    hub: Any = huggingface_hub
    if isinstance(cached := hub.try_to_load_from_cache(name, file), str):
        return cached
    # A download retries for a minute before it gives up. This asks once.
    hub.get_hf_file_metadata(hub.hf_hub_url(name, file), timeout=5)
    return hub.hf_hub_download(name, file)

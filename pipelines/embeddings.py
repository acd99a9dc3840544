"""Texts to vectors by a pretrained sentence model, on ONNX Runtime, cached by text."""

import hashlib
import json
import sqlite3
from collections.abc import Iterator
from contextlib import closing
from dataclasses import dataclass, field
from pathlib import Path

import numpy as np

from pipelines.warehouse.fingerprint import digest, file_hash
from pipelines.watcher import Watcher
from recsys.errors import Problem, needs_extra
from recsys.matrices import Floats

_WEIGHTS, _TOKENIZER, _POOLING = "onnx/model.onnx", "tokenizer.json", "1_Pooling/config.json"
_MAX_TOKENS = 256


@dataclass(frozen=True)
class SentenceEncoder:
    """Call it with a model, which is a folder or a name on the Hugging Face hub, and texts."""

    cache: Path
    watcher: Watcher = field(default_factory=Watcher)

    def __call__(self, model: str, texts: list[str]) -> Floats:
        folder = _model_folder(model)
        weights = next(
            (it for it in (folder / _WEIGHTS, folder / "model.onnx") if it.is_file()), None
        )
        if weights is None or not (folder / _TOKENIZER).is_file():
            raise Problem(f"the model {model} needs the files {_WEIGHTS} and {_TOKENIZER}")
        self.cache.mkdir(parents=True, exist_ok=True)
        name = digest(file_hash(weights), file_hash(folder / _TOKENIZER), _MAX_TOKENS)
        keys = {text: hashlib.sha256(text.encode()).digest() for text in texts}
        # SQLite, as studies share the cache and may run at once.
        with closing(sqlite3.connect(self.cache / f"{name}.sqlite", timeout=60)) as db:
            db.execute("pragma journal_mode = wal")
            db.execute("pragma synchronous = normal")
            db.execute("create table if not exists vectors (text_hash primary key, vector)")
            stored = dict(db.execute("select text_hash, vector from vectors"))
            new = [text for text, key in keys.items() if key not in stored]
            # With nothing new, `zip` never starts the model.
            for done, (text, vector) in enumerate(
                zip(new, _encode(folder, weights, new), strict=False)
            ):
                stored[keys[text]] = vector.tobytes()
                with db:
                    db.execute("replace into vectors values (?, ?)", (keys[text], vector.tobytes()))
                self.watcher.advance(f"embedding with {model}", done + 1, len(new))
        return np.stack([np.frombuffer(stored[keys[text]], np.float32) for text in texts])


def _model_folder(model: str) -> Path:
    if Path(model).is_absolute():
        return Path(model)
    with needs_extra("embedding"):
        from huggingface_hub import snapshot_download
    try:
        return Path(snapshot_download(model, allow_patterns=[_WEIGHTS, _TOKENIZER, _POOLING]))
    except Exception as error:  # the hub's errors, and its HTTP library's, share no base
        raise Problem(
            f'cannot get the model "{model}" from the Hugging Face hub ({type(error).__name__}); '
            f"check its name, or set model to a folder with {_WEIGHTS} and {_TOKENIZER}"
        ) from error


def _encode(folder: Path, weights: Path, texts: list[str]) -> Iterator[Floats]:
    """Run one text at a time: no padding is wasted, and no vector depends on its batch."""
    with needs_extra("embedding"):
        from onnxruntime import InferenceSession
        from tokenizers import Tokenizer, Truncation
    tokenizer = Tokenizer.from_file(folder / _TOKENIZER).compile()
    session = InferenceSession(weights, providers=["CPUExecutionProvider"])
    pooling = json.loads((folder / _POOLING).read_text()) if (folder / _POOLING).exists() else {}
    for text in texts:
        tokens = tokenizer.encode(text, padding=None, truncation=Truncation(_MAX_TOKENS))
        offered = {
            "input_ids": tokens.ids,
            "attention_mask": tokens.attention_mask,
            "token_type_ids": tokens.type_ids,
        }
        inputs = {it.name: np.array([offered[it.name]], np.int64) for it in session.get_inputs()}
        states = session.run(None, inputs)[0][0].astype(np.float32)
        yield states[0] if pooling.get("pooling_mode_cls_token") else states.mean(axis=0)

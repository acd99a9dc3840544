"""Texts to vectors by a pretrained sentence model, cached by text."""

import hashlib
import sqlite3
from contextlib import closing
from dataclasses import dataclass, field
from functools import partial
from pathlib import Path

import numpy as np

from pipelines.sentence_model import MAX_TOKENS, SentenceModel
from pipelines.warehouse.fingerprint import digest, file_hash
from pipelines.watcher import Watcher
from recsys.matrices import Floats

_KNOWN_TO_AVERAGE = "Xenova/all-MiniLM-L6-v2"  # the default


@dataclass(frozen=True)
class SentenceEncoder:
    """Call it with a model, which is a folder or a name on the Hugging Face hub, and texts."""

    cache: Path
    watcher: Watcher = field(default_factory=Watcher)

    def __call__(self, model: str, texts: list[str]) -> Floats:
        source = SentenceModel(model)
        self.cache.mkdir(parents=True, exist_ok=True)
        name = digest(*map(file_hash, source.files), MAX_TOKENS, source.pooling)
        keys = {text: hashlib.sha256(text.encode()).digest() for text in texts}
        # SQLite, as studies share the cache and may run at once.
        with closing(sqlite3.connect(self.cache / f"{name}.sqlite", timeout=60)) as db:
            db.execute("pragma journal_mode = wal")
            db.execute("pragma synchronous = normal")
            db.execute("create table if not exists vectors (text_hash primary key, vector)")
            stored = dict(db.execute("select text_hash, vector from vectors"))
            new = [text for text, key in keys.items() if key not in stored]
            vectors = source.encode(new, partial(self._note_assumption, model))
            # With nothing new, `zip` never starts the model.
            for done, (text, vector) in enumerate(zip(new, vectors, strict=False)):
                stored[keys[text]] = vector.tobytes()
                with db:
                    db.execute("replace into vectors values (?, ?)", (keys[text], vector.tobytes()))
                self.watcher.advance(f"embedding with {model}", done + 1, len(new))
        return np.stack([np.frombuffer(stored[keys[text]], np.float32) for text in texts])

    def _note_assumption(self, model: str) -> None:
        if model != _KNOWN_TO_AVERAGE:
            self.watcher.say(
                f"The model {model} does not say how it pools its tokens, so their mean is used. "
                "If it pools otherwise, use a copy that has its 1_Pooling/config.json."
            )

"""A pretrained sentence model's files, and running it on ONNX Runtime."""

import json
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import Any

import numpy as np

from recsys.errors import Problem, needs_extra
from recsys.matrices import Floats

MAX_TOKENS = 256
_WEIGHTS, _TOKENIZER = "onnx/model.onnx", "tokenizer.json"
_MODULES, _POOLING = "modules.json", "1_Pooling/config.json"  # as sentence-transformers saves them
_POOLED = "sentence_embedding"  # the output of a graph that does its own pooling
_PLAIN_MODULES = ("Transformer", "Pooling", "Normalize")
_POOLINGS: dict[str, Callable[[Floats], Floats]] = {
    "mean": lambda tokens: tokens.mean(axis=0),
    "cls": lambda tokens: tokens[0],
    "lasttoken": lambda tokens: tokens[-1],
    "max": lambda tokens: tokens.max(axis=0),
}


class SentenceModel:
    """`name` is a folder's full path, or a name on the Hugging Face hub."""

    def __init__(self, name: str) -> None:
        self.name = name
        self._folder = Path(name) if Path(name).is_absolute() else _download(name)
        places = self._folder / _WEIGHTS, self._folder / "model.onnx"
        graphs = [file for file in places if file.is_file()]
        if not graphs or not (self._folder / _TOKENIZER).is_file():
            raise Problem(f"the model {name} needs the files {_WEIGHTS} and {_TOKENIZER}")
        self._graph = graphs[0]
        with self._explained():
            self.pooling = self._declared_pooling()

    @property
    def files(self) -> list[Path]:
        """Return the graph, the tokenizer and any separate weights, such as model.onnx_data."""
        weights = sorted(self._graph.parent.glob(f"{self._graph.name}?data*"))
        return [self._graph, self._folder / _TOKENIZER, *weights]

    def encode(self, texts: list[str], on_assuming_mean: Callable[[], None]) -> Iterator[Floats]:
        """Run one text at a time: no padding is wasted, and no vector depends on its batch."""
        with needs_extra("embedding"):
            from onnxruntime import InferenceSession
            from tokenizers import Tokenizer, Truncation
        with self._explained():
            tokenizer = Tokenizer.from_file(self._folder / _TOKENIZER).compile()
            session = InferenceSession(self._graph, providers=["CPUExecutionProvider"])
        outputs = {output.name: output for output in session.get_outputs()}
        # A graph's own pooling serves where the files declare none, or more than is done here.
        is_pooled = self.pooling not in _POOLINGS and _POOLED in outputs
        if not is_pooled and self.pooling is None:
            on_assuming_mean()
        elif not is_pooled and self.pooling not in _POOLINGS:
            raise Problem(
                f"the model {self.name} makes its vectors by {self.pooling}, which its ONNX file "
                f"leaves out. Export it with a {_POOLED} output, or choose another model"
            )
        wanted = _POOLED if is_pooled else next(iter(outputs))
        for text in texts:
            tokens = tokenizer.encode(text, padding=None, truncation=Truncation(MAX_TOKENS))
            inputs = self._inputs(session, tokens)
            with self._explained():
                states = session.run([wanted], inputs)[0][0].astype(np.float32)
            yield states if states.ndim == 1 else _POOLINGS[self.pooling or "mean"](states)

    def _inputs(self, session: Any, tokens: Any) -> dict[str, Any]:
        offered = {
            "input_ids": tokens.ids,
            "attention_mask": tokens.attention_mask,
            "token_type_ids": tokens.type_ids,
            "position_ids": range(len(tokens.ids)),
        }
        inputs = {}
        for needed in session.get_inputs():
            if needed.name not in offered:
                raise Problem(
                    f'the model {self.name} takes the input "{needed.name}", but can be given '
                    f"only {', '.join(offered)}. Export it for feature extraction, or choose "
                    "another model"
                )
            kind = np.int32 if needed.type == "tensor(int32)" else np.int64
            inputs[needed.name] = np.array([offered[needed.name]], kind)
        return inputs

    def _declared_pooling(self) -> str | None:
        """Return the steps from tokens to a vector, as in "cls" or "mean and Dense", if stated."""
        config = self._read(_POOLING) or {}
        # Older files have a flag for each mode, such as pooling_mode_cls_token.
        flagged = [key for key, chosen in config.items() if "pooling_mode_" in key and chosen]
        modes = config.get("pooling_mode") or [
            key.removeprefix("pooling_mode_").removesuffix("_tokens").removesuffix("_token")
            for key in flagged
        ]
        steps = [modes] if isinstance(modes, str) else modes
        modules = (module["type"].rpartition(".")[2] for module in self._read(_MODULES) or [])
        steps += [module for module in modules if module not in _PLAIN_MODULES]
        return " and ".join(steps) or None

    def _read(self, name: str) -> Any:
        file = self._folder / name
        return json.loads(file.read_bytes()) if file.exists() else None

    @contextmanager
    def _explained(self) -> Iterator[None]:
        try:
            yield
        except Exception as error:  # ONNX Runtime's errors, and the tokenizer's, share no base
            raise Problem(
                f"cannot use the model {self.name}; check that its files are whole, with any "
                f"model.onnx_data. The cause: {error}"
            ) from error


def _download(name: str) -> Path:
    with needs_extra("embedding"):
        from huggingface_hub import snapshot_download
    files = [_WEIGHTS, f"{_WEIGHTS}?data*", _TOKENIZER, _MODULES, _POOLING]
    try:
        return Path(snapshot_download(name, allow_patterns=files))
    except Exception as error:  # the hub's errors, and its HTTP library's, share no base
        raise Problem(
            f'cannot get the model "{name}" from the Hugging Face hub ({type(error).__name__}); '
            f"check its name, or set model to a folder with {_WEIGHTS} and {_TOKENIZER}"
        ) from error

"""Recommenders that the user brings: a class in a file, or another system's lists."""

import sys
import traceback
from collections.abc import Iterator
from contextlib import contextmanager
from functools import cached_property
from pathlib import Path
from types import ModuleType
from typing import Any

from pipelines.sources.base import LocalPath
from recsys.content import Content
from recsys.contract import Algorithm, Scorer
from recsys.custom import Custom, Model
from recsys.errors import Problem
from recsys.matrices import Csr, Ints
from recsys.settings import Settings


class Imported(Settings):
    """Lists that another system made from the exported split."""

    path: LocalPath


class PlugIn(Algorithm):
    """The user's own class."""

    family = "other"
    path: LocalPath
    name: str
    arguments: dict[str, Any]

    def fit(self, train: Csr, content: Content) -> Scorer:
        with _blame(self.path):
            score = Custom(make=self._make).fit(train, content)

        def guarded(users: Ints) -> Any:
            with _blame(self.path):
                return score(users.copy())

        return guarded

    @cached_property
    def source(self) -> bytes:
        """Once read, it travels with the model, so a cluster's workers need no copy."""
        return self.path.read_bytes()

    def __getstate__(self) -> dict[Any, Any]:
        _ = self.source
        return super().__getstate__()

    def _make(self) -> Model:
        """Run the file anew, so that not even its globals carry anything from fold to fold."""
        module = sys.modules["recsys_plug_in"] = ModuleType("recsys_plug_in")
        module.__file__ = str(self.path)
        exec(compile(self.source, self.path, "exec"), vars(module))
        found: Any = vars(module).get(self.name)
        if not (hasattr(found, "fit") and hasattr(found, "score")):
            raise Problem(
                f"{self.path} has no class {self.name} with fit(train, content) and score(users)"
            )
        return found(**self.arguments)


@contextmanager
def _blame(path: Path) -> Iterator[None]:
    """Report whatever the user's code raises, with its line."""
    try:
        yield
    except Problem:
        raise
    except (Exception, SystemExit) as error:
        frames = traceback.extract_tb(error.__traceback__)
        lines = [f", line {frame.lineno}" for frame in frames if frame.filename == str(path)]
        raise Problem(f"{path}{''.join(lines[-1:])}: {type(error).__name__}: {error}") from error

"""A study as a dict. Its frames and classes become files for as long as it runs."""

from collections.abc import Iterator, Mapping
from contextlib import contextmanager
from dataclasses import replace
from datetime import date
from os import PathLike, fspath
from pathlib import Path
from typing import Any, TypeAlias

import numpy as np

from pipelines.disk import remove_tree, taking_turns
from pipelines.notebook.classes import save_class
from pipelines.notebook.frames import is_frame, save_frame
from pipelines.study.locate import StudyFile, checked_name, locate
from pipelines.warehouse.fingerprint import digest
from pipelines.warehouse.folder import StudyFolder
from pipelines.watcher import Watcher
from recsys.errors import Problem

GivenStudy: TypeAlias = str | Path | Mapping[str, Any]
"""A preset's name, a study file's path, or a dict with a study file's tables and keys."""
_UNNAMED = "notebook"
_DATA_TABLES = ("interactions", "items", "users")


def name_of(study: GivenStudy) -> str:
    if isinstance(study, Mapping):
        return checked_name(study.get("name", _UNNAMED), "the study")
    if not isinstance(study, str | PathLike):
        raise Problem(
            f"a study is a dict, a file's path or a preset's name, not a {type(study).__name__}. "
            'A frame goes in a dict, as in {"interactions": frame}'
        )
    return locate(study).name


@contextmanager
def as_file(study: GivenStudy, home: Path, watcher: Watcher) -> Iterator[StudyFile]:
    if not isinstance(study, Mapping):
        yield locate(study)
        return
    file = StudyFile(Path.cwd() / "(a dict)", name_of(study), {})  # so paths start from here
    folder = StudyFolder(home, file).build / "given"
    folder.mkdir(parents=True, exist_ok=True)
    saver = _Saver(folder / "files")
    with taking_turns(folder, lambda: watcher.say(f"Waiting for another run of {file.name}.")):
        try:
            yield replace(file, document=saver.document(study))
        except Problem as problem:
            problem.args = (saver.reworded(str(problem)).replace(str(file.path), "the study"),)
            raise
        finally:
            remove_tree(saver.folder)


class _Saver:
    def __init__(self, folder: Path) -> None:
        self.folder = folder
        self._origins: dict[Path, str] = {}

    def document(self, study: Mapping[str, Any]) -> dict[str, Any]:
        """Return what a study file would hold."""
        return self._plain(study, ())

    def reworded(self, message: str) -> str:
        for path, origin in self._origins.items():
            message = message.replace(str(path), origin)
        return message.replace("`recsys run --accept-shrink`", "accept_shrink=True")

    def _plain(self, value: Any, keys: tuple[str, ...]) -> Any:
        if is_frame(value):
            return self._frame(value, keys)
        is_algorithm = len(keys) == 2 or keys[2:] == ("algorithm",)
        if isinstance(value, type) and keys[0] == "recommenders" and is_algorithm:
            return self._model(value, keys)
        if isinstance(value, Mapping):
            return self._table(value, keys)
        if isinstance(value, list | tuple | range | np.ndarray):
            return [self._plain(inner, keys) for inner in value]
        if isinstance(value, np.generic):
            return value.item()
        if isinstance(value, PathLike):
            return fspath(value)
        if isinstance(value, str | int | float | date | None):
            return value
        advice = (
            f"give the class {type(value).__name__} itself, with its arguments as further keys"
            if hasattr(value, "fit")
            else "a setting is text, a number, a date, a list or a dict"
        )
        raise Problem(f"{'.'.join(keys)} is of the type {type(value).__name__}; {advice}")

    def _table(self, given: Mapping[str, Any], keys: tuple[str, ...]) -> dict[str, Any]:
        table = {str(key): self._plain(value, (*keys, str(key))) for key, value in given.items()}
        if is_frame(given.get("frame")):
            if table.keys() & {"path", "query"}:
                raise Problem(f"{'.'.join(keys)} has a frame, so leave out its path or query")
            table["path"] = table.pop("frame")
        return table

    def _frame(self, frame: Any, keys: tuple[str, ...]) -> str | dict[str, str]:
        if keys[0] not in (*_DATA_TABLES, "protocol") and keys[2:] not in (("frame",), ("path",)):
            raise Problem(
                f"{'.'.join(keys)} cannot be a frame. Frames go in interactions, items and users, "
                "and wherever else a study file has a path to a table"
            )
        place = ".".join(key for key in keys if key not in ("frame", "path"))
        path = self._new_file(keys, ".parquet", f"the frame of {place}")
        save_frame(frame, path)
        return {"path": str(path)} if len(keys) == 1 else str(path)

    def _model(self, model: type, keys: tuple[str, ...]) -> str | dict[str, str]:
        if not (hasattr(model, "fit") and hasattr(model, "score")):
            raise Problem(f"{model.__name__} needs fit(train, content) and score(users)")
        path = self._new_file(keys[:2], ".py", model.__name__)
        save_class(model, path)
        algorithm = f"{path}:{model.__name__}"
        return {"algorithm": algorithm} if len(keys) == 2 else algorithm

    def _new_file(self, keys: tuple[str, ...], suffix: str, origin: str) -> Path:
        """It is named for its place in the study, so the next run finds the same settings."""
        self.folder.mkdir(exist_ok=True)
        # The digest tells apart names that a file system would not.
        path = self.folder / f"{keys[0]}-{digest(keys)[:8]}{suffix}"
        self._origins[path] = origin
        return path

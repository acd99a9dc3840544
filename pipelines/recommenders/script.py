"""Runs a user's file as Python would run a script, anew each time, and notes what it reads."""

import ast
import os
import re
import sys
import sysconfig
import traceback
from collections.abc import Iterable, Iterator
from contextlib import contextmanager, suppress
from functools import cache
from importlib import invalidate_caches
from pathlib import Path
from threading import RLock
from types import ModuleType
from typing import Any

import pipelines
import recsys
from recsys.errors import Problem

FROM_A_NOTEBOOK = "# A class from a notebook."
_MODULE = "recsys_plug_in"
_NOT_THE_USERS = tuple(
    f"{folder}{os.sep}"
    for folder in (sysconfig.get_path("stdlib"), *recsys.__path__, *pipelines.__path__)
)
_COPIED_FROM_A_CELL = "<dynamic-code>"  # the file name that cloudpickle gives code
_NOT_DATA = ("/dev/", "/etc/", "/proc/", "/sys/", "/usr/")
# What these give can change while every file that was read stays the same.
_UNTRACKED = {
    *("environ", "getenv", "glob", "iglob", "rglob", "iterdir", "listdir", "scandir", "walk"),
    *("exists", "is_file", "isfile"),
}
_FILE_PATTERN = re.compile(r"[^\s*]*\*\S*\.\w+|\S*/\*+")
_one_at_a_time = RLock()  # sys.path and sys.modules belong to the whole process
_listening: list["Script"] = []


class Script:
    """Once read, the source travels with it, so a cluster's workers need no copy."""

    def __init__(self, path: Path) -> None:
        self.path, self.source = path, path.read_bytes()
        self.read: set[str] = set()
        self.written: set[str] = set()

    def session(self) -> "Session":
        return Session(self)

    @property
    def stands_alone(self) -> bool:
        """Whether it imports nothing from its own folder."""
        beside = (self.path.with_name(name) for name in _imports(self.source))
        return not any(path.is_dir() or path.with_suffix(".py").exists() for path in beside)

    def is_repeatable(self, arguments: Iterable[object]) -> bool:
        """Whether its files alone decide what it does. What is in a kernel's memory is in none."""
        if self.source.startswith(FROM_A_NOTEBOOK.encode()):
            return False
        sources = self._sources()
        imported = (sys.modules.get(name) for source in sources for name in _imports(source))
        return not (
            any(_is_users(_file(module)) for module in imported)  # the caller's own copy
            or any(_names(source) & _UNTRACKED for source in sources)
            or any(map(_FILE_PATTERN.fullmatch, self._all_texts(arguments)))
        )

    def files_read(self, arguments: Iterable[object]) -> list[Path]:
        """Return its helper modules and data files.

        Native code opens files unseen, so any file that the source or an argument names counts.
        """
        read = {Path(name) for name in self.read}
        for text in self._all_texts(arguments):
            read.update(folder / text for folder in (self.path.parent, Path.cwd()))
        return sorted(
            path.resolve()
            for path in read
            if os.path.isfile(path) and str(path) not in self.written  # noqa: PTH113
        )

    def _sources(self) -> list[bytes]:
        helpers = (path for path in map(Path, self.read) if path.suffix == ".py" and path.is_file())
        return [self.source, *(path.read_bytes() for path in helpers)]

    def _all_texts(self, arguments: Iterable[object]) -> list[str]:
        given = [argument for argument in arguments if isinstance(argument, str)]
        return given + [text for source in self._sources() for text in _texts(source)]


class Session:
    """One life of a script's globals and of its helper modules: they carry nothing to the next."""

    def __init__(self, script: Script) -> None:
        self._script = script
        self._modules: dict[str, ModuleType] = {}

    @contextmanager
    def active(self) -> Iterator[dict[str, Any]]:
        """Yield the script's globals. Within the block, its imports find its own modules."""
        with _one_at_a_time, _blame(self._script.path), self._imports(), _watching(self._script):
            if _MODULE not in self._modules:
                module = sys.modules[_MODULE] = ModuleType(_MODULE)
                module.__file__ = str(self._script.path)
                invalidate_caches()
                exec(compile(self._script.source, self._script.path, "exec"), vars(module))
            yield vars(sys.modules[_MODULE])

    @contextmanager
    def _imports(self) -> Iterator[None]:
        folder = str(self._script.path.parent)
        # A notebook may have imported a helper itself, before its last edit.
        set_aside = {name: sys.modules.pop(name) for name in imported_from(folder)}
        before, wrote_none = set(sys.modules), sys.dont_write_bytecode
        sys.modules.update(self._modules)
        sys.path.insert(0, folder)
        sys.dont_write_bytecode = True  # bytecode outlives an edit made within the same second
        try:
            yield
        finally:
            sys.dont_write_bytecode = wrote_none
            with suppress(ValueError):
                sys.path.remove(folder)
            for name in sys.modules.keys() - before:
                if _is_users(file := _file(sys.modules[name])):
                    self._modules[name] = sys.modules.pop(name)
                    self._script.read.add(file)
            sys.modules.update(set_aside)


def _file(module: object) -> str:
    """Return a module's file, or a namespace package's folder, without waking a lazy module."""
    names = getattr(module, "__dict__", {})
    if names.get("__file__") or not names.get("__spec__"):
        return str(names.get("__file__") or "")
    return next(iter(getattr(names.get("__path__"), "_path", ())), "")


def _is_users(file: str) -> bool:
    is_library = "site-packages" in file or "dist-packages" in file or "__pycache__" in file
    return bool(file) and not is_library and not file.startswith(_NOT_THE_USERS)


def imported_from(folder: str) -> list[str]:
    """Return the names of the user's modules that have been imported from a folder."""
    return [
        name
        for name, module in list(sys.modules.items())
        if (file := _file(module)).startswith(f"{folder}{os.sep}{name.partition('.')[0]}")
        and _is_users(file)
    ]


@contextmanager
def _watching(script: Script) -> Iterator[None]:
    _listen()
    _listening.append(script)
    try:
        yield
    finally:
        _listening.pop()


@cache
def _listen() -> None:
    def note(event: str, arguments: tuple[Any, ...]) -> None:
        if _listening and event == "open" and isinstance(arguments[0], str | Path):
            file, script = str(Path(arguments[0]).absolute()), _listening[-1]
            if arguments[2] & (os.O_WRONLY | os.O_RDWR):
                script.written.add(file)
            elif _is_users(file) and not file.startswith(_NOT_DATA):
                script.read.add(file)

    sys.addaudithook(note)


@contextmanager
def _blame(path: Path) -> Iterator[None]:
    """Report whatever the user's code raises, with its file and line."""
    try:
        yield
    except Problem:
        raise
    except (Exception, SystemExit) as error:
        places = [
            place for frame in traceback.extract_tb(error.__traceback__) if (place := _place(frame))
        ]
        raise Problem(f"{(places or [str(path)])[-1]}: {type(error).__name__}: {error}") from error


def _place(frame: traceback.FrameSummary) -> str | None:
    """Say where a frame is, if its code is the user's."""
    if frame.filename == _COPIED_FROM_A_CELL:
        return f"line {frame.lineno}, in {frame.name}"
    is_users = Path(frame.filename).is_absolute() and _is_users(frame.filename)
    return f"{frame.filename}, line {frame.lineno}" if is_users else None


def _nodes(source: bytes) -> list[ast.AST]:
    try:
        return list(ast.walk(ast.parse(source)))
    except (SyntaxError, ValueError):  # running it reports this, with the line
        return []


def _imports(source: bytes) -> set[str]:
    names = []
    for node in _nodes(source):
        if isinstance(node, ast.Import):
            names += [alias.name for alias in node.names]
        elif isinstance(node, ast.ImportFrom) and node.module:
            names.append(node.module)
    return {name.partition(".")[0] for name in names}


def _names(source: bytes) -> set[str]:
    """Return the attributes that it uses, and the names that it imports."""
    named = (node for node in _nodes(source) if isinstance(node, ast.Attribute | ast.alias))
    return {node.attr if isinstance(node, ast.Attribute) else node.name for node in named}


def _texts(source: bytes) -> list[str]:
    constants = (node.value for node in _nodes(source) if isinstance(node, ast.Constant))
    return [value for value in constants if isinstance(value, str)]

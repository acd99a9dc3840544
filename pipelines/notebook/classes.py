"""A class from a cell is saved as a plug-in's file, with all of the notebook that it refers to.

So it is cached by what it is now, and each fold runs a fresh copy that remembers no other fold.
"""

import io
import sys
from base64 import b64encode
from collections.abc import Iterator
from contextlib import ExitStack, contextmanager
from dis import get_instructions
from keyword import iskeyword
from os.path import isfile
from pathlib import Path
from pickle import PicklingError
from types import CodeType, ModuleType
from typing import Any

import cloudpickle

from pipelines.recommenders.script import imported_from
from recsys.errors import Problem

_SCRIPT = """import base64, pickle
if False:  # never run: it says which libraries and files the model depends on
    import {libraries}
    {files!r}
globals()[{name!r}] = pickle.loads(base64.b64decode({pickled!r}))
"""


def save_class(model: type, path: Path) -> None:
    pickled = io.BytesIO()
    pickler = _Copier(pickled)
    try:
        with _own_modules_by_value():
            pickler.dump(model)
    except (PicklingError, TypeError, ValueError, RecursionError) as error:
        raise Problem(
            f"{model.__name__} refers to something that cannot be copied ({error}). Each fold runs "
            "a copy of the class, so make that object inside fit"
        ) from error
    script = _SCRIPT.format(
        libraries=", ".join(sorted(filter(_is_module_name, pickler.libraries))),
        files=sorted(filter(isfile, pickler.texts)),
        name=model.__name__,
        pickled=b64encode(pickled.getvalue()),
    )
    path.write_text(script, "utf-8")


class _Copier(cloudpickle.Pickler):  # type: ignore[misc]
    def __init__(self, file: io.BytesIO) -> None:
        super().__init__(file)
        self.libraries, self.texts = {"pickle"}, set[str]()

    def persistent_id(self, value: Any) -> None:
        """It is shown every object, text too. Text with a dot may name a file."""
        if isinstance(value, str | Path) and "." in str(value):
            self.texts.add(str(value))

    def reducer_override(self, value: Any) -> Any:
        self.libraries.update(module.partition(".")[0] for module in _modules_behind(value))
        reduced = super().reducer_override(value)
        if isinstance(value, type) and _is_by_value(reduced):
            # With its tracking id, loading would overwrite the notebook's class and not copy it.
            make, (*arguments, _, extra), *rest = reduced
            return make, (*arguments, None, extra), *rest
        return reduced


def _modules_behind(value: object) -> list[str]:
    if isinstance(value, ModuleType):
        return [value.__name__]
    if isinstance(value, CodeType):
        return [step.argval for step in get_instructions(value) if step.opname == "IMPORT_NAME"]
    return [str(getattr(value if callable(value) else type(value), "__module__", ""))]


def _is_module_name(name: str) -> bool:
    return name.isidentifier() and not iskeyword(name)


def _is_by_value(reduced: Any) -> bool:
    return reduced is not NotImplemented and reduced[0].__name__.startswith("_make_skeleton")


@contextmanager
def _own_modules_by_value() -> Iterator[None]:
    """Modules beside the notebook count as they are loaded, whatever their files say by now."""
    with ExitStack() as stack:
        names = set(imported_from(str(Path.cwd()))) - cloudpickle.list_registry_pickle_by_value()
        for module in (sys.modules[name] for name in names):
            cloudpickle.register_pickle_by_value(module)
            stack.callback(cloudpickle.unregister_pickle_by_value, module)
        yield

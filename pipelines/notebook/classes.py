"""A class from a cell is saved as a plug-in's file, with all of the notebook that it refers to.

So each fold runs a fresh copy that remembers no other fold.
"""

import io
import sys
from base64 import b64encode
from collections.abc import Iterator
from contextlib import ExitStack, contextmanager
from pathlib import Path
from pickle import PicklingError
from typing import Any

import cloudpickle

from pipelines.recommenders.script import FROM_A_NOTEBOOK, imported_from
from recsys.errors import Problem

_SCRIPT = """{heading}
import base64, pickle
globals()[{name!r}] = pickle.loads(base64.b64decode({pickled!r}))
"""


def save_class(model: type, path: Path) -> None:
    pickled = io.BytesIO()
    try:
        with _own_modules_by_value():
            _ClassPickler(pickled).dump(model)
    except (PicklingError, TypeError, ValueError, RecursionError) as error:
        raise Problem(
            f"{model.__name__} refers to something that cannot be copied ({error}). Each fold runs "
            "a copy of the class, so make that object inside fit"
        ) from error
    script = _SCRIPT.format(
        heading=FROM_A_NOTEBOOK, name=model.__name__, pickled=b64encode(pickled.getvalue())
    )
    path.write_text(script, "utf-8")


class _ClassPickler(cloudpickle.Pickler):  # type: ignore[misc]
    def reducer_override(self, value: Any) -> Any:
        reduced = super().reducer_override(value)
        if isinstance(value, type) and _is_by_value(reduced):
            # With its tracking id, loading would overwrite the notebook's class and not copy it.
            make, (*arguments, _, extra), *rest = reduced
            return make, (*arguments, None, extra), *rest
        return reduced


def _is_by_value(reduced: Any) -> bool:
    return reduced is not NotImplemented and reduced[0].__name__.startswith("_make_skeleton")


@contextmanager
def _own_modules_by_value() -> Iterator[None]:
    """Modules beside the notebook are copied too, as they are loaded."""
    with ExitStack() as stack:
        names = set(imported_from(str(Path.cwd()))) - cloudpickle.list_registry_pickle_by_value()
        for module in (sys.modules[name] for name in names):
            cloudpickle.register_pickle_by_value(module)
            stack.callback(cloudpickle.unregister_pickle_by_value, module)
        yield

"""One line of the [recommenders] table."""

import json
from collections.abc import Mapping
from typing import Any, Self

import tomlkit
from pydantic import SerializeAsAny, ValidationInfo, model_validator

from pipelines.recommenders.base import Recommender
from pipelines.recommenders.built_in import BuiltIn
from pipelines.recommenders.hybrid import Hybrid
from pipelines.recommenders.imported import Imported
from pipelines.recommenders.plug_in import PlugIn
from recsys.algorithms import ALGORITHMS
from recsys.contract import Space
from recsys.settings import Settings, quoted, require_known

_COMBINED_OR_READ: dict[str, type[Recommender]] = {"hybrid": Hybrid, "imported": Imported}


class Entry(Settings):
    algorithm: str
    recommender: SerializeAsAny[Recommender]
    ablate: bool = False
    tune: bool | dict[str, Any] = False
    given: dict[str, Any]
    """The keys that the file passes to the recommender. Tuning leaves them alone."""

    @model_validator(mode="before")
    @classmethod
    def _read_recommender(cls, keys: Any, info: ValidationInfo) -> Any:
        if not isinstance(keys, dict):
            raise ValueError(
                'must be a table with an algorithm, such as { algorithm = "user-knn" }. A setting '
                "of the study goes under its own heading, such as [protocol]"
            )
        algorithm = keys.get("algorithm")
        kind = _kind(algorithm)
        own = ["algorithm", *kind.options(str(algorithm))]
        given = {key: value for key, value in keys.items() if key not in own}
        return {
            **{key: value for key, value in keys.items() if key in own},
            "recommender": kind.read(str(algorithm), given, info.context),
            "given": given,
        }

    @model_validator(mode="after")
    def _can_try_every_value(self) -> Self:
        for name, values in self.space.items():
            if not (isinstance(values, list | tuple) and values):
                raise ValueError(f"tune.{name} must be a list of one or more values to try")
            for value in values:
                self.recommender.changed({name: value})
        return self

    @property
    def space(self) -> Space:
        """What tuning may try. `tune = true` leaves alone the settings that the file gives."""
        if isinstance(self.tune, dict):
            return self.tune
        search = self.recommender.search() if self.tune else {}
        return {name: values for name, values in search.items() if name not in self.given}

    def as_toml(self, settings: Mapping[str, Any]) -> str:
        """Return this entry with tuning's result in place of `tune`."""
        keys = {"algorithm": self.algorithm, **self.given, **settings}
        if self.ablate:
            keys["ablate"] = True
        line = tomlkit.inline_table()
        # A notebook may pass any object, and TOML has no None.
        plain = json.loads(json.dumps(keys, default=str))
        line.update({key: value for key, value in plain.items() if value is not None})
        return line.as_string()


def _kind(algorithm: object) -> type[Recommender]:
    names = [*ALGORITHMS, *_COMBINED_OR_READ]
    if algorithm is None:
        raise ValueError(f'needs an algorithm: one of {quoted(names)}, or "file.py:Class"')
    if ".py:" in str(algorithm):
        return PlugIn
    require_known("algorithm", algorithm, names)
    return _COMBINED_OR_READ.get(str(algorithm), BuiltIn)

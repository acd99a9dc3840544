"""One line of the [recommenders] table."""

import json
from collections.abc import Mapping, Sequence
from pathlib import Path
from typing import Annotated, Any, Self, TypeAlias

from pydantic import Field, SerializeAsAny, ValidationInfo, model_validator

from pipelines.study.own_models import Imported, PlugIn
from recsys.algorithms import ALGORITHMS
from recsys.algorithms.embedding import Embedding
from recsys.contract import ContentAlgorithm, Family
from recsys.hybrid import Hybrid
from recsys.settings import Settings, quoted, require_known

Space: TypeAlias = Mapping[str, Sequence[Any]]
_KINDS: dict[str, type[Settings]] = {**ALGORITHMS, "hybrid": Hybrid, "imported": Imported}


class Entry(Settings):
    algorithm: str
    model: SerializeAsAny[Settings]
    family: Family = "other"
    ablate: bool = False
    tune: bool | dict[str, Annotated[list[Any], Field(min_length=1)]] = False
    given: dict[str, Any]
    """The keys that the file passes to the algorithm. Tuning leaves them alone."""

    @model_validator(mode="before")
    @classmethod
    def _make_model(cls, keys: Any, info: ValidationInfo) -> Any:
        if not isinstance(keys, dict):
            raise ValueError(
                'must be a table with an algorithm, such as { algorithm = "user-knn" }. A setting '
                "of the study goes under its own heading, such as [protocol]"
            )
        if "algorithm" not in keys:
            raise ValueError(f'needs an algorithm: one of {quoted(_KINDS)}, or "file.py:Class"')
        path, is_file, name = str(keys["algorithm"]).rpartition(".py:")
        if not is_file:
            require_known("algorithm", keys["algorithm"], _KINDS)
        kind = PlugIn if is_file else _KINDS[keys["algorithm"]]
        own = _own_keys(kind)
        given = {key: keys[key] for key in keys if key not in own}
        for key in () if is_file else given:
            require_known("key", key, [*own, *kind.model_fields])
        fields = {"path": f"{path}.py", "name": name, "arguments": given} if is_file else given
        if kind is Embedding and "model" in given:
            folder = (info.context or {}).get("folder", Path()) / Path(
                str(given["model"])
            ).expanduser()
            fields = given | {"model": str(folder.resolve())} if folder.is_dir() else given
        return {
            "family": getattr(kind, "family", "other"),
            **{key: keys[key] for key in keys if key in own},
            "model": kind.model_validate(fields, context=info.context),
            "given": given,
        }

    @model_validator(mode="after")
    def _can_try_every_value(self) -> Self:
        if self.tune is True and isinstance(self.model, PlugIn):
            raise ValueError("say what to try, such as tune = { size = [10, 100] }")
        for name, values in self.space.items():
            for value in values:
                changed(self.model, {name: value})
        return self

    @property
    def space(self) -> Space:
        """What tuning may try. `tune = true` leaves alone the settings that the file gives."""
        if isinstance(self.tune, dict):
            return self.tune
        search: Space = getattr(self.model, "search", {}) if self.tune else {}
        return {name: values for name, values in search.items() if name not in self.given}

    def start(self) -> dict[str, Any]:
        """Return the settings that tuning tries first: the defaults, where its range has them."""
        now = self.given if isinstance(self.model, PlugIn) else dict(self.model)
        return {
            name: now[name] if now.get(name) in values else values[len(values) // 2]
            for name, values in self.space.items()
        }

    def as_toml(self, settings: Mapping[str, Any]) -> str:
        """Return this entry with tuning's result in place of `tune`."""
        keys = {"algorithm": self.algorithm, **self.given, **settings}
        if "family" in _own_keys(type(self.model)):
            keys["family"] = self.family
        return _toml(keys | {"ablate": True} if self.ablate else keys)


def changed(model: Settings, settings: Mapping[str, Any]) -> Any:
    """Return a copy of a model with some settings replaced, and validated."""
    if isinstance(model, PlugIn):
        return model.model_copy(update={"arguments": model.arguments | dict(settings)})
    return model.model_validate(dict(model) | dict(settings))


def _own_keys(kind: type[Settings]) -> list[str]:
    """Return the keys that are about the entry, and not settings of its algorithm."""
    wanted = {
        "algorithm": True,
        "ablate": issubclass(kind, ContentAlgorithm),
        "family": kind in (PlugIn, Imported),
        "tune": kind not in (Hybrid, Imported),
    }
    return [key for key in wanted if wanted[key]]


def _toml(value: object) -> str:
    if isinstance(value, dict):
        bare = {key: key if key.isascii() and key.isidentifier() else _toml(key) for key in value}
        return "{ " + ", ".join(f"{bare[key]} = {_toml(value[key])}" for key in value) + " }"
    if isinstance(value, list):
        return f"[{', '.join(map(_toml, value))}]"
    return json.dumps(value, ensure_ascii=False, default=str)

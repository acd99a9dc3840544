"""Settings that refuse what they do not know."""

from collections.abc import Collection
from difflib import get_close_matches
from typing import Annotated, Any, TypeAlias

from pydantic import AfterValidator, BaseModel, ConfigDict, Field, model_validator

from recsys.errors import Problem


def _distinct(names: tuple[str, ...]) -> tuple[str, ...]:
    if len({name.casefold() for name in names}) < len(names):
        raise ValueError(f"a name is repeated in {quoted(names)}")
    return names


Count: TypeAlias = Annotated[int, Field(ge=1, le=2**31 - 1)]
Names: TypeAlias = Annotated[
    tuple[Annotated[str, Field(min_length=1)], ...],
    Field(strict=False, min_length=1),  # not strict, so that a list will do
    AfterValidator(_distinct),
]


class Settings(BaseModel):
    model_config = ConfigDict(frozen=True, strict=True, allow_inf_nan=False, defer_build=True)

    @classmethod
    def key_names(cls) -> list[str]:
        """Return the keys that a study file may give."""
        return [field.alias or name for name, field in cls.model_fields.items()]

    @model_validator(mode="before")
    @classmethod
    def _refuse_unknown_keys(cls, given: Any) -> Any:
        for key in given if isinstance(given, dict) else ():
            require_known("key", key, cls.key_names())
        return given


def require_known(kind: str, name: object, known: Collection[str]) -> None:
    """Raise a ValueError that suggests the nearest known name, or else lists them all."""
    if isinstance(name, str) and name in known:
        return
    nearest = get_close_matches(str(name).lower(), known, n=1)
    advice = f'did you mean "{nearest[0]}"?' if nearest else f"choose from {quoted(known)}"
    raise ValueError(f'unknown {kind} "{name}"; {advice}')


def require_offered(kind: str, name: str, known: Collection[str]) -> None:
    """Do the same for a name that was passed to a command, where a mistake is a `Problem`."""
    try:
        require_known(kind, name, dict.fromkeys(known))
    except ValueError as error:
        raise Problem(str(error)) from error


def quoted(names: Collection[str]) -> str:
    return ", ".join(f'"{name}"' for name in names) or "none"

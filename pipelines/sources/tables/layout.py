"""The settings that say how a file was saved."""

import codecs
import json
from typing import Annotated, Literal

from pydantic import AfterValidator, BeforeValidator, Field

from recsys.errors import Problem
from recsys.settings import Names, Settings


def _codec(encoding: str) -> str:
    try:
        "".encode(encoding)
    except LookupError as error:
        raise ValueError(f'unknown encoding "{encoding}"; try "cp1252" or "utf-16"') from error
    name = codecs.lookup(encoding).name
    return "utf-8-sig" if name == "utf-8" else name  # with or without a byte order mark


_OneOrMore = Annotated[
    Names, BeforeValidator(lambda given: [given] if isinstance(given, str) else given)
]


class Layout(Settings):
    encoding: Annotated[str, AfterValidator(_codec)] = "utf-8-sig"
    separator: Annotated[str, Field(pattern=r'^[^"\r\n]$|^[ !#-~]{2,4}$')] | None = None
    quotes: bool = True
    columns: Names | None = None
    """The columns' names, for a file with no header."""
    sheet: _OneOrMore | None = None
    table: str | None = None
    decimal: Literal[".", ","] | None = None
    date_order: Literal["day-first", "month-first", "year-first"] | None = None


class NeedsSetting(Problem):
    """A file leaves something open that a setting would settle."""

    def __init__(self, cause: str, key: str, *choices: object) -> None:
        self.cause, self.key, self.choices = cause, key, choices
        settings = (f"{key} = {json.dumps(choice, ensure_ascii=False)}" for choice in choices)
        super().__init__(f"{cause}. Set {' or '.join(settings)}")

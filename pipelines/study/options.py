"""The study file's smaller tables."""

from typing import Annotated, Literal

from pydantic import BeforeValidator, Field

from recsys.settings import Settings, require_known
from recsys.text import english_stop_words


def _named_list(given: object) -> object:
    if isinstance(given, str):
        require_known(
            "list of stop words (or give your own words as a list),", given, ["english", "none"]
        )
    return given


class Text(Settings):
    stop_words: Annotated[Literal["english", "none"] | list[str], BeforeValidator(_named_list)] = (
        "english"
    )

    def words_to_drop(self) -> frozenset[str]:
        if self.stop_words == "english":
            return english_stop_words()
        return frozenset() if self.stop_words == "none" else frozenset(self.stop_words)


class Analysis(Settings):
    curve: bool = False
    show_user_ids: bool = False


class Refresh(Settings):
    schedule: str | None = None
    timezone: str = "UTC"
    keep: Annotated[int, Field(ge=1)] = 3

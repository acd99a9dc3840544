"""Columns of a few names, such as view, purchase and dislike, that say what a row is."""

import re

from pipelines.init import names
from pipelines.init.column import Column
from pipelines.init.survey import Survey
from pipelines.warehouse.database import literal

# Only English is understood. Names in other words are asked about.
_UNWANTED = re.compile(
    r"\b(dislike|unlike|remove|delete|refund|return|cancel|void|fail|skip|hide|downvote|impression)"
    r"(s|d|l?ed|ped)?\b|thumbs? down|not interested|view item list"
)
_BOUGHT = re.compile(r"\b(purchased?|buy|bought|transaction|order(ed)?)$")
_LOOKED = re.compile(r"\b(view|pageview|pv|click|cart|addtocart|detail)(s|ed)?\b")
_HEDGED = re.compile(r"\b(no|non|not|partial|partially)\b(?! interested)")


def holds_kinds(column: Column) -> bool:
    """A name is short, and is not an address."""
    are_names = column.share(r"(?s).{41}|@|://") < 0.5
    return column.has_few_values and are_names and not (column.numbers or column.is_constant)


def sort_events(survey: Survey) -> bool:
    """Drop the kinds of row that show no liking, and test on purchases. Say if any was known."""
    _drop_flagged(survey)
    known_before = len(survey.section.fates)
    for column in filter(holds_kinds, survey.undecided):
        kinds = [value.text for value in column.values]
        unwanted = _matching(_UNWANTED, kinds)
        kept = [kind for kind in kinds if kind not in unwanted]
        bought = _matching(_BOUGHT, kept)
        is_funnel = bought and _matching(_LOOKED, kept) and len(bought) < len(kept)
        if not (unwanted or is_funnel) or survey.owner(column) == "item":
            continue
        if unwanted and (kept or column.fill < 1):
            text = column.sql if column.fill == 1 else f"coalesce({column.sql}, '')"
            why = f"it has {column.summary}. Rows of {', '.join(unwanted)} show no liking"
            survey.keep_only(column, f"{text} not in ({_listed(unwanted)})", why)
        if is_funnel and not {"target"} & {*survey.section.keys, *survey.upload.given}:
            survey.section.set("target", f"{column.sql} in ({_listed(bought)})")
            why = f"models learn from {_some(kept)}, and are tested on {', '.join(bought)}"
            survey.section.record(column.name, "target", why)
        elif len(kept) > 1 and column.name in survey.section.fates:
            survey.ask(column, f"rows count alike, whether {_some(kept)}. Should they?")
    return len(survey.section.fates) > known_before


def _drop_flagged(survey: Survey) -> None:
    """Drop the rows that a column such as is_returned marks with a 1."""
    for column in survey.undecided:
        is_flag = set(column.numbers) == {0, 1} and not column.unread
        if is_flag and _matching(_UNWANTED, [column.name]) and not survey.owner(column):
            why = f"it has {column.summary}. By its name, the rows that it marks show no liking"
            survey.keep_only(column, f"coalesce({column.sql}, 0) = 0", why)


def _matching(pattern: re.Pattern[str], kinds: list[str]) -> list[str]:
    spelled = {kind: " ".join(names.words(kind)) for kind in kinds}
    return [
        kind
        for kind, words in spelled.items()
        if pattern.search(words) and not _HEDGED.search(words)
    ]


def _some(kinds: list[str]) -> str:
    return ", ".join(kinds[:8]) + " and others" * (len(kinds) > 8)


def _listed(kinds: list[str]) -> str:
    return ", ".join(map(literal, kinds))

"""Columns of a few names, such as view, purchase and dislike, that say what a row is."""

import re

from pipelines.init import names
from pipelines.init.column import ColumnProfile, literals
from pipelines.init.survey import Survey

# Only English is understood. Names in other words are asked about.
_TAKEN_BACK = re.compile(
    r"\b(dislike|unlike|remove|delete|refund|return|cancel|void|hide|downvote)(s|d|l?ed)?\b"
    r"|thumbs? down|not interested"
)
_UNWANTED = re.compile(
    rf"{_TAKEN_BACK.pattern}|\b(fail|skip|impression)(s|ed|ped)?\b|view item list"
)
_BOUGHT = re.compile(r"\b(purchased?|buy|bought|transaction|order(ed)?)$")
_LOOKED = re.compile(r"\b(view|pageview|pv|click|cart|addtocart|detail)(s|ed)?\b")
_HEDGED = re.compile(r"\b(no|non|not|partial|partially)\b(?! interested)")


def holds_kinds(column: ColumnProfile) -> bool:
    """A name is short, and is not an address."""
    are_names = column.share(r"(?s).{41}|@|://") < 0.5
    return column.has_few_values and are_names and not (column.numbers or column.is_constant)


def is_named_for_dislike(column: ColumnProfile) -> bool:
    return bool(_matching(_UNWANTED, [column.name]))


def sort_events(survey: Survey) -> bool:
    """Drop the kinds of row that show no liking, and test on purchases. Say if any was known."""
    _drop_flagged(survey)
    columns = list(filter(holds_kinds, survey.undecided))
    for column in columns:
        _sort_kinds(survey, column)
    return any(column.name in survey.section.fates for column in columns)


def _sort_kinds(survey: Survey, column: ColumnProfile) -> None:
    kinds = [value.text for value in column.values]
    unwanted = _matching(_UNWANTED, kinds)
    kept = [kind for kind in kinds if kind not in unwanted]
    bought, looked = _matching(_BOUGHT, kept), _matching(_LOOKED, kept)
    is_funnel = bought and looked and len(bought) < len(kept)
    if not (unwanted or is_funnel) or survey.owner(column) == "item":
        return
    if unwanted and (kept or column.fill < 1):
        _drop_kinds(survey, column, unwanted)
    if is_funnel and "target" not in {*survey.section.keys, *survey.upload.given}:
        survey.section.set("target", f"{column.sql} in ({literals(bought)})")
        why = f"models learn from {_some(kept)}, and are tested on {', '.join(bought)}"
        survey.section.record(column.name, "target", why)
        if unknown := [kind for kind in kept if kind not in (*bought, *looked)]:
            question = f"do rows of {_some(unknown)} show liking? If not, drop them with --where."
            survey.ask(column, question)
    elif len(kept) > 1 and column.name in survey.section.fates:
        survey.ask(column, f"rows count alike, whether {_some(kept)}. Should they?")


def _drop_kinds(survey: Survey, column: ColumnProfile, unwanted: list[str]) -> None:
    kind = column.sql_or("''")
    why = f"it has {column.summary}. Rows of {', '.join(unwanted)} show no liking"
    taken_back = _matching(_TAKEN_BACK, unwanted)
    returns = f"{column.sql} in ({literals(taken_back)})" if taken_back else ""
    survey.keep_only(column, f"{kind} not in ({literals(unwanted)})", why, returns)


def _drop_flagged(survey: Survey) -> None:
    """Drop the rows that a column such as is_returned marks with a yes."""
    for column in filter(is_named_for_dislike, survey.undecided):
        if column.is_flag and not survey.owner(column):
            why = f"it has {column.summary}. By its name, the rows that it marks show no liking"
            returns = column.condition(marked=True) if _matching(_TAKEN_BACK, [column.name]) else ""
            survey.keep_only(column, column.condition(marked=False), why, returns)


def _matching(pattern: re.Pattern[str], kinds: list[str]) -> list[str]:
    spelled = {kind: " ".join(names.words(kind)) for kind in kinds}
    return [
        kind
        for kind, words in spelled.items()
        if pattern.search(words) and not _HEDGED.search(words)
    ]


def _some(kinds: list[str]) -> str:
    shown = ", ".join(kinds[:8])
    return f"{shown} and others" if len(kinds) > 8 else shown

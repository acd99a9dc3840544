"""Columns of a few names, such as view, purchase and dislike, that say what a row is."""

import re

from pipelines.init import names
from pipelines.init.column import ColumnProfile, listed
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
    known_before = len(survey.section.fates)
    for column in filter(holds_kinds, survey.undecided):
        kinds = [value.text for value in column.values]
        unwanted = _matching(_UNWANTED, kinds)
        kept = [kind for kind in kinds if kind not in unwanted]
        bought = _matching(_BOUGHT, kept)
        looked = _matching(_LOOKED, kept)
        is_funnel = bought and looked and len(bought) < len(kept)
        if not (unwanted or is_funnel) or survey.owner(column) == "item":
            continue
        if unwanted and (kept or column.fill < 1):
            text = column.sql if column.fill == 1 else f"coalesce({column.sql}, '')"
            why = f"it has {column.summary}. Rows of {', '.join(unwanted)} show no liking"
            condition = f"{text} not in ({listed(unwanted)})"
            if back := _matching(_TAKEN_BACK, unwanted):
                returns = f"{column.sql} in ({listed(back)})"
                survey.drop_returns(column, condition, why, returns=returns)
            else:
                survey.keep_only(column, condition, why)
        if is_funnel and "target" not in {*survey.section.keys, *survey.upload.given}:
            survey.section.set("target", f"{column.sql} in ({listed(bought)})")
            why = f"models learn from {_some(kept)}, and are tested on {', '.join(bought)}"
            survey.section.record(column.name, "target", why)
            if unknown := [kind for kind in kept if kind not in (*bought, *looked)]:
                doubt = f"do rows of {_some(unknown)} show liking? If not, drop them with --where."
                survey.ask(column, doubt)
        elif len(kept) > 1 and column.name in survey.section.fates:
            survey.ask(column, f"rows count alike, whether {_some(kept)}. Should they?")
    return len(survey.section.fates) > known_before


def _drop_flagged(survey: Survey) -> None:
    """Drop the rows that a column such as is_returned marks with a yes."""
    for column in filter(is_named_for_dislike, survey.undecided):
        if column.is_flag and not survey.owner(column):
            why = f"it has {column.summary}. By its name, the rows that it marks show no liking"
            condition = column.condition(marked=False)
            if _matching(_TAKEN_BACK, [column.name]):
                survey.drop_returns(column, condition, why, returns=column.condition(marked=True))
            else:
                survey.keep_only(column, condition, why)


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

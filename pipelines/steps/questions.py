"""What sets each purpose apart: its stage, its question, and whose lists it scores."""

from typing import Any

from pipelines.steps.fallback import fallback_step
from pipelines.steps.lists import ListSteps
from pipelines.steps.live import alike_steps, live_steps
from pipelines.steps.metrics import hit_metrics_step
from pipelines.steps.settings import lineup_step
from pipelines.steps.sql import as_view, purpose_files
from pipelines.steps.stage import stage_step
from pipelines.steps.tables import cutoffs_step, settings_table
from pipelines.steps.trials import trials_steps
from pipelines.study.protocol import Protocol
from pipelines.study.study import Study
from pipelines.warehouse.step import Step
from pipelines.warehouse.tables import Column

_NO_ONE: dict[str, Any] = {"max_users": 0}
_VALIDATION_USERS = 10_000  # more would slow the search without changing its choice much


def purpose_steps(study: Study, lists: ListSteps) -> dict[str, list[Step]]:
    protocol, k = study.protocol, study.protocol.primary_metric[1]
    repeats = protocol.tests_repeats
    asked = {
        "repeats": repeats,
        "min_train": protocol.min_train,
        "max_users": protocol.max_test_users,
        "is_primary": True,
    }
    refitted = [
        member for member in study.lineup if study.can_refit(member) and not member.variant_of
    ]
    on_other = [
        member for member in [*refitted, *study.repeat_yardsticks] if member.answers(not repeats)
    ]
    on_everyone = [member for member in refitted if member.answers(repeats)]
    by_item = [member for member in refitted if member.recommender.scores_items]
    other = {"repeats": not repeats, "is_primary": False}
    if not protocol.fits_both_questions:
        other |= _NO_ONE
    everyone = {"min_train": 0} if protocol.follows_calendar else _NO_ONE
    return {
        "test": [
            stage_step("test"),
            _question(asked),
            cutoffs_step(protocol.cutoffs),
            lineup_step(study, study.lineup, repeats),
            lists.own_lists(study.lineup, "test", ["test"]),
            lists.own_lists(by_item, "test", ["alike"], "cue_lists"),
            *trials_steps(study, lists),
            *lists.steps("test"),
        ],
        "other": [
            _question(asked | other),
            cutoffs_step([k]),
            lineup_step(study, on_other, not repeats),
            lists.own_lists(on_other, "test", ["other"]),
        ],
        "everyone": [
            _question(asked | everyone),
            cutoffs_step([k]),
            lineup_step(study, on_everyone, repeats),
            lists.own_lists(on_everyone, "test", ["test", "everyone"]),
            fallback_step(study, lists, "test", "everyone"),
            *purpose_files("everyone"),
        ],
        "sample": _scoring(protocol),
        "validation": [
            stage_step("validation"),
            _question(asked | {"min_train": 1, "max_users": _VALIDATION_USERS}),
            *_scoring(protocol),
            *lists.steps("validation"),
        ],
        "live": live_steps(study, lists),
        "alike": alike_steps(study, lists),
    }


def _scoring(protocol: Protocol) -> list[Step]:
    """Return steps by which `list_metrics` is a view of whatever is put in the table `lists`."""
    metric, k = protocol.primary_metric
    name, code = Column("varchar", ""), Column("integer", "")
    columns = dict.fromkeys(["fold", "user_code", "rank", "item_code"], code)
    return [
        cutoffs_step([k]),
        settings_table(
            "lineup",
            "The one being scored.",
            [{"recommender": "", "max_k": k}],
            recommender=name,
            max_k=code,
        ),
        settings_table(
            "lists", "Its lists, while they are scored.", [], recommender=name, **columns
        ),
        as_view("results/hits.sql"),
        hit_metrics_step(protocol, [metric]),
    ]


def _question(row: dict[str, Any]) -> Step:
    return settings_table(
        "question",
        "What the lists are scored on, and for whom. One row.",
        [row],
        repeats=Column("boolean", "Whether an item that the user has had before counts."),
        min_train=Column("bigint", "The history that a user needs."),
        max_users=Column("bigint", "The most users to score; null for all."),
        is_primary=Column("boolean", "Whether this is the question that tuning goes by."),
    )

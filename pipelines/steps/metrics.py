"""Gathers the metrics, a file each, into one row for each list."""

from collections.abc import Collection
from dataclasses import replace

from pipelines.sources.tables.side import MISTAKES
from pipelines.steps.parse import relations_read, sql_of, statements_of
from pipelines.steps.sql import view_step
from pipelines.study.metrics import Metric, aggregate_of
from pipelines.study.protocol import Protocol
from pipelines.warehouse.build import Build
from pipelines.warehouse.database import ParseTree, identifier, literal
from pipelines.warehouse.step import Step
from recsys.errors import Problem
from recsys.settings import quoted

_LIST = "recommender, k, fold, user_code"
_ROWS_OF_A_LIST = ("hits_within", "lists_within")
# Each of these knows only what its own folds may, so tuning for a metric sees no test pair.
_MAY_JOIN = ("item_bands", "held_out", "training", "catalogue", "items", "users")


def metric_steps(protocol: Protocol) -> list[Step]:
    return [*map(_own_step, protocol.metrics), hit_metrics_step(protocol, protocol.measured)]


def hit_metrics_step(protocol: Protocol, names: Collection[str]) -> Step:
    """Return the view of some metrics. The primary one is there twice, as `value` too."""
    own = [metric.name for metric in protocol.metrics if metric.name in names]
    values = "".join(
        f",\n        ({aggregate_of(protocol.measured[name])})::double as {name}"
        for name in names
        if name not in own
    )
    query = (
        f"select *, {identifier(protocol.primary_metric[0])} as value\nfrom (\n"
        f"    select\n        {_LIST}{values}\n"
        f"    from hits_within\n    group by {_LIST}, hidden\n)"
    )
    query += "".join(f"\nfull join metric_{name} using ({_LIST})" for name in own)
    return view_step("hit_metrics", "metrics", "The metrics of each list that may score.", query)


def _own_step(metric: Metric) -> Step:
    name = f"metric_{metric.name}"
    refusal = literal(
        f"{metric.path.name} gives a list the score %s. A metric must be finite, and no lower "
        "than the 0 that an empty list scores"
    )
    query = (
        f"select {_LIST}, case when score < 0 or not isfinite(score) "
        f"then error(printf({refusal}, score::varchar)) else score end as {identifier(metric.name)}"
        f"\nfrom (select {_LIST}, score::double as score from (\n{_by_list(metric)}\n))"
    )
    step = view_step(name, "metrics", metric.meaning, query)

    def make(build: Build) -> None:
        try:
            step.make(build)
            # Tried at once, so that a mistake is not blamed on whichever step reads it first.
            build.db.run(f"select max({identifier(metric.name)}) from {name}")
        except MISTAKES as error:
            cause = str(error).partition("\n\nLINE")[0]
            raise Problem(f"the metric in {metric.path} failed: {cause}") from error

    return replace(step, make=make)


def _by_list(metric: Metric) -> str:
    """Return the user's SELECT for each list, with that list's rows as the only ones it sees."""
    own = _select_of(metric)
    read = [name for name in _ROWS_OF_A_LIST if name in relations_read(metric.sql)]
    same = " and ".join(f"{key} = _list.{key}" for key in _LIST.split(", "))
    narrowed = ", ".join(f"{name} as not materialized (from {name} where {same})" for name in read)
    # Grouping lets k and hidden stand beside an aggregate, and gives no score for no rows.
    (grouped,) = statements_of("select 1 group by k, hidden")
    own |= {key: grouped[key] for key in ("group_expressions", "group_sets", "aggregate_handling")}
    return (
        f"select {_LIST}, (with {narrowed} from ({sql_of(own)})) as score\n"
        f"from (select distinct {_LIST}, hidden from {read[-1]}) as _list"
    )


def _select_of(metric: Metric) -> ParseTree:
    form = "one SELECT of one aggregate, such as `select count(*) / k from hits_within`"
    try:
        statements = statements_of(metric.sql)
    except ValueError as error:
        cause = str(error).splitlines()[0].removesuffix(" in")
        raise Problem(f"{metric.path} must be {form}: {cause}") from error
    if len(statements) != 1 or len(statements[0].get("select_list", ())) != 1:
        raise Problem(f"{metric.path} must be {form}")
    (own,) = statements
    if own["group_expressions"] or own["modifiers"]:
        raise Problem(
            f"{metric.path} is worked out for each list, so it takes no group by, order by or limit"
        )
    _require_readable(metric)
    return own


def _require_readable(metric: Metric) -> None:
    read = relations_read(metric.sql)
    allowed = f"A metric reads hits_within or lists_within, and may join {quoted(_MAY_JOIN)}"
    if others := [name for name in read if name not in (*_ROWS_OF_A_LIST, *_MAY_JOIN)]:
        raise Problem(f"{metric.path} reads {quoted(others)}. {allowed}")
    if not set(read) & set(_ROWS_OF_A_LIST):
        raise Problem(f"{metric.path} reads no lists. {allowed}")

"""Reads another system's lists, and refuses them unless they fit the split."""

from pipelines.sources.tables import open_table
from pipelines.steps.matrices import Purpose, read_folds, read_ranking, relation
from pipelines.study.own_models import Imported
from pipelines.warehouse.build import Build
from recsys.errors import Problem
from recsys.topk import Ranking

_PAIR = "using (fold, user_code, item_code)"
# What may be wrong with a row, and what follows FROM to find the rows of which it is so.
_MISFITS = {
    "have a rank that is not a whole number": "where rank is null or rank % 1 != 0",
    "name a user whom that fold does not test": "anti join {test_users} using (fold, user_code)",
    "name an item that is not a candidate": "anti join {candidates} using (fold, item_code)",
    "list an item that the user has in training": (
        f"semi join (from {{excluded}} semi join {{training}} {_PAIR}) {_PAIR}"
    ),
    "repeat a rank or an item within a list": (
        "qualify count(*) over (partition by fold, user_code, rank) > 1 "
        "or count(*) over (partition by fold, user_code, item_code) > 1"
    ),
}
_ADVICE = "make the lists from `recsys export STUDY splits`, with this study's data and protocol"


def imported_rankings(
    build: Build, source: Imported, purpose: Purpose, depth: int
) -> dict[int, Ranking]:
    if purpose == "live":
        raise Problem("imported lists cannot be refitted; use the system that made them")
    db, folds = build.db, build.load(read_folds, purpose)
    names = ("test_users", "candidates", "training", "excluded")
    relations = {name: relation(build, name, purpose) for name in names}
    _read(build, source, purpose)
    for fault, clause in _MISFITS.items():
        rows = f"(from _imported {clause.format_map(relations)})"
        count, first = db.rows(f"select count(*), min([label, user_id, item_id]) from {rows}")[0]
        if count:
            raise Problem(
                f"{count:,} rows of {source.path} {fault}, such as fold {first[0]}, "
                f'user "{first[1]}", item "{first[2]}"; {_ADVICE}'
            )
    if missing := folds.keys() - set(db.values("select distinct fold from _imported")):
        label = min(missing) if purpose == "test" else '"validation", which a hybrid learns from'
        raise Problem(f"{source.path} has no lists for fold {label}; {_ADVICE}")
    # Items that the user rated low are dropped, as they are from every recommender's lists.
    lists = f"""(
        select fold, user_code, item_code, (1 / place)::float as score, place as rank
        from (
            select *, row_number() over (partition by fold, user_code order by rank) as place
            from _imported anti join {relations["excluded"]} {_PAIR}
        )
        where place <= {depth}
    )"""
    return {number: read_ranking(build, lists, number, fold) for number, fold in folds.items()}


def _read(build: Build, source: Imported, purpose: Purpose) -> None:
    """Make the table _imported from the rows of this purpose's folds."""
    wanted = ["fold", "user_id", "item_id", "rank"]
    with open_table(build.db, source.path, "utf-8-sig", wanted) as table:
        fold, user, item, rank = map(table.id, wanted)
        # `recsys export` guards ids such as @ann against spreadsheets; they may come back so.
        user, item = (
            f"if({id_sql} in (select {column} from {known}), {id_sql}, ltrim({id_sql}, ''''))"
            for id_sql, column, known in (
                (user, "user_id", "users"),
                (item, "item_id", "catalogue"),
            )
        )
        build.db.run(
            f"""
            create or replace temp table _imported as
            select *, if(label = 'validation', 0, try_cast(label as integer)) as fold
            from (
                select {fold} as label, {user} as user_id, {item} as item_id,
                    try_cast({rank} as double) as rank
                from {table.rows}
                where {table.is_data}
            )
            left join users using (user_id) left join catalogue using (item_id)
            where (label is not distinct from 'validation') = {purpose == "validation"}
            """
        )

"""Exports that are made from the study's data as it is now: the split, and lists for going live."""

from pipelines.export.output import Output
from pipelines.export.published import known
from pipelines.run import Run
from pipelines.steps import plan
from pipelines.steps.lists import Lineup
from pipelines.steps.matrices import Purpose, fold_deps, relation
from pipelines.study.protocol import ColdItems
from recsys.errors import Problem
from recsys.settings import quoted

# Each file of a fold: its relation, and the ids that it holds.
_FOLD_FILES = {
    "train": ("training", "user_id, item_id"),
    "test": ("held_out", "user_id, item_id"),
    "exclude": ("excluded", "user_id, item_id"),
    "users": ("test_users", "user_id"),
    "candidates": ("candidates", "item_id"),
}
_CODES = {"user_id": "join users using (user_code)", "item_id": "join catalogue using (item_code)"}


def export_splits(run: Run, output: Output) -> None:
    """Write a folder for each test fold, and one for the validation fold."""
    purposes: list[Purpose] = ["test", "validation"]
    needed = [name for purpose in purposes for name in fold_deps(purpose)]
    build = run.build_of(plan(run.study, wanted=needed))
    for name in needed:
        build.ensure_sound(name)
    folders = {
        f"fold-{fold if purpose == 'test' else purpose}": (purpose, fold)
        for purpose in purposes
        for fold in build.db.values(
            f"select distinct fold from {relation(build, 'held_out', purpose)}"
        )
    }
    for earlier in output.path.glob("fold-*") if output.path else ():
        if earlier.name not in folders:
            raise Problem(f"{earlier} is from another split; remove it, or name another folder")
    for folder, (purpose, fold) in folders.items():
        for file, (name, ids) in _FOLD_FILES.items():
            joins = " ".join(join for column, join in _CODES.items() if column in ids)
            rows = f"{relation(build, name, purpose)} {joins} where fold = {fold} order by all"
            output.inside(f"{folder}/{file}").rows(build.db, f"select {ids} from {rows}")


def export_live(run: Run, recommender: str | None, k: int, output: Output) -> None:
    """Refit on everything, and fill each user's list up to k with bestsellers."""
    names = [member.name for member in run.study.members]
    if recommender is None:
        raise Problem(f"say which recommender goes live, with --recommender: {quoted(names)}")
    known("recommender", recommender, names)
    bestsellers = next(it.name for it in run.study.lineup if it.entry.algorithm == "popular")
    own, spare = (Lineup(run.study).lists_table(it, "live") for it in (recommender, bestsellers))
    build = run.build_of(plan(run.study, wanted=[own, spare], live_depth=k))
    if (
        isinstance(run.study.protocol, ColdItems)
        and "validation_held_out" in build.plan.ancestors[own]
    ):
        raise Problem(
            f"under cold-items, {recommender} is tuned for cold items alone, which would not suit "
            "the whole catalogue; go live from a study with another split"
        )
    for name in (own, spare):
        build.ensure_sound(name)
    output.rows(
        build.db,
        f"""
        with offered as (
            select user_code, item_code, rank as place, score, false as fallback from {own}
            union all
            select user_code, item_code, rank, null, true
            from {spare} anti join {own} using (user_code, item_code)
        )
        select user_id, row_number() over (partition by user_id order by fallback, place) as rank,
            item_id, score, fallback
        from offered {" ".join(_CODES.values())}
        qualify rank <= {k}
        order by user_id, rank
        """,
    )

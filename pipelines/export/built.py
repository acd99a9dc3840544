"""Exports that are made from the study's data as it is now: the split, and lists for going live."""

from pipelines.export.output import Output
from pipelines.folds.purposes import Stage, qualified, relation
from pipelines.run import Run
from pipelines.steps import plan
from pipelines.study.serving import Live
from pipelines.warehouse.build import Build
from recsys.errors import Problem
from recsys.settings import quoted

_STAGES: tuple[Stage, ...] = ("test", "validation")
_READ = ("known_events", "due_events", "held_out", "excluded", "test_users", "candidates")
_USER, _ITEM = "join users using (user_code)", "join catalogue using (item_code)"
_DETAILS = {"time": "time", "ordinal": '"order"', "rating": "rating"}


def export_splits(run: Run, output: Output) -> None:
    """Write a folder for each test fold, and one for the validation fold."""
    needed = [qualified(stage, name) for stage in _STAGES for name in _READ]
    build = run.build_of(plan(run.study, wanted=needed))
    folders = {}
    for stage in _STAGES:
        for name in _READ:
            build.ensure_sound(relation(build, stage, name))
        tested = relation(build, stage, "test_users")
        for fold in build.db.values(f"select distinct fold from {tested}"):
            folders[f"fold-{fold if stage == 'test' else stage}"] = stage, fold
    for earlier in output.path.glob("fold-*") if output.path else ():
        if earlier.name not in folders:
            raise Problem(f"{earlier} is from another split; remove it, or name another folder")
    for folder, (stage, fold) in folders.items():
        for file, query in _fold_files(build, stage).items():
            rows = f"select * exclude (fold) from ({query}) where fold = {fold} order by all"
            output.inside(f"{folder}/{file}").rows(build.db, rows)


def _fold_files(build: Build, stage: Stage) -> dict[str, str]:
    """Return each file's query. A pair has the time, order and rating of its first such row."""
    rows = {name: relation(build, stage, name) for name in _READ}
    details = "".join(
        f", {column} as {name}"
        for column, name in _DETAILS.items()
        if build.db.value(f"select count({column}) from events")
    )
    pair, ids = "select fold, user_id, item_id", f"{_USER} {_ITEM}"
    return {
        "train": f"{pair}{details} from {rows['known_events']} {ids} where first_like",
        "events": f"{pair}{details}, weight from {rows['known_events']} {ids} where positive",
        "test": f"""
            {pair}{details} from {rows["due_events"]}
            semi join {rows["held_out"]} using (fold, user_code, item_code) {ids} where target
            qualify row_number() over (
                partition by fold, user_code, item_code order by time, ordinal, rating
            ) = 1
        """,
        "exclude": f"{pair} from {rows['excluded']} {ids}",
        "users": f"select fold, user_id from {rows['test_users']} {_USER}",
        "candidates": f"select fold, item_id from {rows['candidates']} {_ITEM}",
    }


def export_live(run: Run, recommender: str | None, k: int, output: Output) -> None:
    """Write the users' lists that [live] would publish with these settings, from the data now."""
    if recommender is None:
        names = quoted([member.name for member in run.study.members])
        raise Problem(f"say which recommender to refit, with --recommender: {names}")
    try:
        run.study.servable(recommender, "--recommender")
    except ValueError as error:
        raise Problem(str(error)) from error
    live = Live(recommender=recommender, k=k)
    build = run.build_of(plan(run.study.model_copy(update={"live": live, "experiment": None})))
    build.ensure_sound("live_lists")
    output.rows(
        build.db,
        "select user_id, rank, item_id, score, fallback from live_lists "
        "where user_id is not null order by user_id, rank",
    )

"""What workspace.yaml loads, run in this process."""

import os
import re
import shutil
import time
from contextlib import suppress
from dataclasses import replace
from datetime import UTC, datetime, timedelta
from pathlib import Path

import dagster as dg
import pytest
from dagster._core.test_utils import create_run_for_test

from pipelines.assets.metadata import code_block, markdown, publication_metadata
from pipelines.assets.outline import STAGES, outline, upstream
from pipelines.definitions import defs
from pipelines.service.health import health
from pipelines.service.loaded import load_studies
from pipelines.service.mirror import show_publication
from pipelines.service.pages import first_address
from pipelines.service.upkeep import claim_run, fail_dead_runs, prune
from pipelines.steps import plan
from pipelines.study.locate import PRESETS, locate
from pipelines.study.study import Study
from pipelines.warehouse.database import Database, literal
from recsys.errors import Problem
from tests.helpers import Project, random_pairs
from tests.live.shop import Shop, day
from tests.service.test_home import scribble

Status = dg.DagsterRunStatus


@pytest.fixture
def instance(tmp_path):
    with dg.instance_for_test(temp_dir=str(tmp_path)) as found:
        yield found


@pytest.fixture
def load(project, monkeypatch):
    def load(*others, project=project):
        files = [project.file, *others]
        monkeypatch.setenv("RECSYS_STUDIES", os.pathsep.join(map(str, files)))
        monkeypatch.setenv("RECSYS_HOME", str(project.home))
        loaded = defs()
        dg.Definitions.validate_loadable(loaded)
        return loaded

    return load


def materialise(loaded, *names, **options):
    keys = [dg.AssetKey(["study", name]) for name in names] or None
    return loaded.resolve_job_def("refresh_study").execute_in_process(
        asset_selection=keys, **options
    )


def failures(result):
    events = result.get_step_failure_events()
    return {event.step_key: event.step_failure_data.error.message for event in events}


def ticks(loaded, context, count, sensor="watch_study"):
    results = [loaded.resolve_sensor_def(sensor)(context) for _ in range(count)]
    return [result for result in results if isinstance(result, dg.RunRequest)]


def record_run(instance, request, status):
    """Record a run as having ended so, without its work."""
    run = create_run_for_test(instance, "refresh_study", tags=request.tags, status=status)
    if status == Status.FAILURE:
        instance.report_run_failed(run)
    return run


@pytest.mark.parametrize("preset", PRESETS)
def test_the_graph_runs_forward_through_the_stages_to_results(preset):
    nodes = outline(plan(Study.read(locate(preset))))
    assert list(dict.fromkeys(node.stage for node in nodes.values())) == list(STAGES)
    for position, node in enumerate(nodes.values()):
        assert set(node.parents) <= set(list(nodes)[:position])
    assert upstream(nodes, {"results"}) == nodes.keys() - {"results"}
    assert {"interactions", "hidden", "lists_cf", "accuracy", "jaccard", "verdict"} <= set(nodes)
    assert {"raw_items", "items", "best_ranks"} <= upstream(nodes, {"accuracy"})


def test_with_no_study_there_is_only_the_demo(monkeypatch, tmp_path):
    monkeypatch.delenv("RECSYS_STUDIES", raising=False)
    monkeypatch.setenv("RECSYS_HOME", str(tmp_path))
    loaded = defs()
    assert {key.path[0] for key in loaded.resolve_all_asset_keys()} == {"demo"}
    assert loaded.resolve_sensor_def("watch_demo").default_status == dg.DefaultSensorStatus.STOPPED


@pytest.mark.slow
def test_every_asset_explains_itself(project, load, instance):
    loaded = load()
    result = materialise(loaded, instance=instance)
    shown = {
        event.asset_key.path[1]: event.materialization.metadata
        for event in result.get_asset_materialization_events()
    }
    for spec in loaded.resolve_all_asset_specs():
        assert spec.description
        if spec.key.path[1] not in ("verdict", "results"):
            assert {"sql", "settings"} & set(spec.metadata)
            assert {"dagster/row_count", "dagster/column_schema", "preview"} <= set(
                shown[spec.key.path[1]]
            )
    assert next(iter(shown["verdict"])) == next(iter(shown["results"])) == "to build"
    for view in ("accuracy", "coverage", "jaccard", "intersection"):
        assert "data:image/png" in shown[view]["chart"].value
    (expected,) = project.rows("select map from accuracy where recommender = 'cf' and k = 10")[0]
    assert shown["accuracy"]["map@10 cf"].value == pytest.approx(expected)
    checks = {check.check_name: check.passed for check in result.get_asset_check_evaluations()}
    assert all(checks.values())
    assert {"no_hidden_pair_trains", "ranks_dense_and_unique", "ids_match"} <= set(checks)


@pytest.mark.slow
def test_results_shows_a_running_experiment(tmp_path, load, instance):
    shop = Shop(tmp_path / "shop", experiment={"a": "cf", "b": "sup"})
    shop.publish(day(1))
    shop.add(*((f"u{user}", "i1", day(2), user, "buy") for user in range(20)))
    assert materialise(load(project=shop), "results", instance=instance).success
    shown = instance.get_latest_materialization_event(dg.AssetKey(["study", "results"]))
    metadata = shown.asset_materialization.metadata
    assert metadata["experiment"].value == "cf against sup: keep going"
    assert [(metadata["experiment difference"].value,)] == shop.rows(
        "select difference from experiment"
    )
    assert "data:image/png" in metadata["experiment chart"].value


@pytest.mark.slow
def test_the_assets_give_the_results_of_the_command_line(project, load, instance, tmp_path):
    other = Project(tmp_path / "other")
    assert other.cli("run").exit_code == 0
    assert materialise(load(), instance=instance).success
    for query in ("from recommendations order by all", "select choice, answer from verdict"):
        assert project.rows(query) == other.rows(query)


@pytest.mark.slow
def test_a_subset_never_publishes_a_mix(project, load, instance):
    project.run()
    project.write_pairs(random_pairs(1))
    materialise(load(), "lists_cf")
    assert project.rows("select publication from about") == [(1,)]
    events = materialise(load(), "results", instance=instance).get_asset_materialization_events()
    assert "lists_sup" in {event.asset_key.path[1] for event in events}
    fresh = Project(project.folder / "fresh")
    fresh.write_pairs(random_pairs(1))
    fresh.run()
    lists = "from recommendations order by all"
    assert project.rows(lists) == fresh.rows(lists)


@pytest.mark.slow
def test_broken_studies_leave_the_others_standing(project, load):
    texts = {
        "torn.toml": "[interactions",
        "twin.toml": "name = 'study'",
        "cron.toml": project.file.read_text() + "refresh = {schedule = '99 * * * *'}",
    }
    for name, text in texts.items():
        (project.folder / name).write_text(text)
    loaded = load(*(project.folder / name for name in [*texts, "gone.toml"]))
    descriptions = [spec.description for spec in loaded.resolve_all_asset_specs()]
    assert sum("cannot be loaded" in description for description in descriptions) == 4
    assert materialise(loaded).success


def test_the_sensor_waits_for_files_to_rest_and_asks_once(project, load, instance):
    loaded, context = load(), dg.build_sensor_context(instance=instance)
    assert ticks(loaded, context, 1) == []
    (request,) = ticks(loaded, context, 1)
    record_run(instance, request, Status.SUCCESS)
    assert ticks(loaded, context, 2) == []
    for rows in (300, 310, 320):
        project.write_pairs(random_pairs()[:rows])
        assert ticks(loaded, context, 1) == []
    assert [request.asset_selection for request in ticks(loaded, context, 1)] == [None]
    project.configure(recommenders={"sup": None})
    (request,) = ticks(loaded, context, 2)
    assert request.asset_selection == [dg.AssetKey(["study", "results"])]


def test_a_change_is_handled_when_it_is_published(published, load, instance):
    loaded = load(project=published)
    context = dg.build_sensor_context(instance=instance, cursor='["release", "0.1"]')
    assert ticks(loaded, context, 2) == []
    published.write_pairs(random_pairs(1))
    assert len(ticks(loaded, context, 3)) == 2  # as neither request became a run


@pytest.mark.parametrize("sensor", ["watch_study", "retry_study"])
def test_a_failure_is_tried_again_after_a_wait_three_times(
    project, load, instance, monkeypatch, sensor
):
    project.configure(refresh={"schedule": "0 3 * * *", "quiet_seconds": 1000})
    loaded, context = load(), dg.build_sensor_context(instance=instance)
    schedule = loaded.resolve_schedule_def("schedule_study")
    requests = ticks(loaded, context, 2, sensor) or [
        schedule(dg.build_schedule_context(instance=instance))
    ]
    while requests:
        record_run(instance, requests[0], Status.FAILURE)
        assert ticks(loaded, context, 1, sensor) == []
        with monkeypatch.context() as later:
            later.setattr("pipelines.service.attempts.time", lambda: time.time() + 10**5)
            requests = ticks(loaded, context, 1, sensor)
    assert instance.get_runs_count() == 4
    assert ticks(load(), context, 1, sensor)  # after a restart


def test_a_cancelled_run_is_not_tried_again(project, load, instance):
    loaded, context = load(), dg.build_sensor_context(instance=instance)
    record_run(instance, ticks(loaded, context, 2)[0], Status.CANCELED)
    assert ticks(loaded, context, 1) == []


def test_the_sensor_and_stale_marks_follow_a_plug_ins_helper(project, load, instance):
    helper = project.folder / "helper.py"
    helper.write_text("def scores(train):\n    return train @ train.T @ train\n")
    (project.folder / "model.py").write_text(
        "import helper\nclass Model:\n"
        "    def fit(self, train, content): self.all = helper.scores(train)\n"
        "    def score(self, users): return self.all[users]\n"
    )
    project.configure(recommenders={"mine": {"algorithm": "model.py:Model"}}).run()
    loaded, context = load(), dg.build_sensor_context(instance=instance)
    before = load_studies()[0].recipes
    assert ticks(loaded, context, 2) == []
    helper.write_text(helper.read_text() + "# edited")
    assert len(ticks(loaded, context, 2)) == 1
    changed = {name for name, recipe in load_studies()[0].recipes.items() if recipe != before[name]}
    assert {"lists_mine", "accuracy"} <= changed
    assert "lists_cf" not in changed


@pytest.mark.slow
def test_a_short_input_fails_at_its_own_asset_unless_results_accepts_it(published, load):
    published.write_pairs(random_pairs()[:150])
    loaded, names = load(project=published), ("raw_interactions", "results")
    refused = failures(materialise(loaded, *names, raise_on_error=False))
    advice = "ops: {study__results: {config: {accept_shrink: true}}}"
    assert advice in refused["study__raw_interactions"]
    accepting = {"ops": {"study__results": {"config": {"accept_shrink": True}}}}
    assert materialise(loaded, *names, run_config=accepting).success
    assert published.rows("select activities from dataset_stats") == [(150,)]


@pytest.mark.slow
def test_a_failure_is_on_the_step_that_failed(project, load, instance):
    (project.folder / "model.py").write_text(
        "class Model:\n    def __init__(self, size=1): ...\n"
        "    def fit(self, train, content): 1 / 0\n    def score(self, users): ...\n"
    )
    project.configure(
        recommenders={"mine": {"algorithm": "model.py:Model", "tune": {"size": [1, 2]}}}
    )
    result = materialise(load(), instance=instance, raise_on_error=False)
    assert failures(result).keys() == {"study__lists_mine", "study__trials"}
    assert all("division by zero" in message for message in failures(result).values())

    project.write_pairs([(user, item.upper()) for user, item in random_pairs()])
    result = materialise(load(), instance=instance, raise_on_error=False)
    assert list(failures(result)) == ["study__catalogue"]
    made = {event.asset_key.path[1] for event in result.get_asset_materialization_events()}
    assert not made & {"catalogue", "dataset_stats", "accuracy", "verdict"}
    failed = [
        check.check_name for check in result.get_asset_check_evaluations() if not check.passed
    ]
    assert failed == ["ids_match"]


def test_a_recommender_that_has_left_the_file_fails_plainly(project, load, instance):
    loaded = load()
    project.configure(recommenders={"sup": None})
    result = materialise(loaded, "lists_sup", instance=instance, raise_on_error=False)
    assert "the study file has changed" in failures(result)["study__lists_sup"]


@pytest.mark.slow
def test_a_damaged_private_database_fails_no_run(published, load, instance):
    (database,) = (published.results.parent / "build").glob("*.duckdb")
    scribble(database)
    assert materialise(load(project=published), "accuracy", instance=instance).success


def test_only_runs_whose_process_has_gone_are_failed(instance):
    request = dg.RunRequest()
    alive, dead, starting = (record_run(instance, request, Status.STARTED) for _ in "abc")
    for run in (alive, dead):
        claim_run(instance, run.run_id)
    ((tag, _),) = instance.get_run_by_id(dead.run_id).tags.items()
    instance.add_run_tags(dead.run_id, {tag: f"{os.getpid()} 0"})  # its id has been reused
    fail_dead_runs(instance, seconds_to_start=300)
    statuses = [instance.get_run_by_id(run.run_id).status for run in (alive, dead, starting)]
    assert statuses == [Status.STARTED, Status.FAILURE, Status.STARTED]


@pytest.mark.slow
def test_pruning_keeps_only_what_the_pages_show(published, load, instance):
    loaded, key = load(project=published), dg.AssetKey(["study", "accuracy"])
    show_publication(instance, load_studies()[0])
    old, new = (materialise(loaded, "accuracy", instance=instance).run_id for _ in range(2))
    prune(instance, datetime.now(UTC) - timedelta(days=1))
    assert len(instance.fetch_materializations(key, limit=9).records) == 3
    prune(instance, datetime.now(UTC) + timedelta(days=1))
    assert [run.run_id for run in instance.get_runs()] == [new]
    assert len(instance.fetch_materializations(key, limit=9).records) == 1
    assert instance.fetch_materializations(dg.AssetKey(["study", "results"]), limit=9).records
    assert not list(Path(instance.root_directory).rglob(f"{old}*"))


def test_results_are_overdue_an_hour_after_a_refresh_was_due(published, load, instance):
    published.configure(refresh={"schedule": "0 3 * * *"})
    schedule = load(project=published).resolve_schedule_def("schedule_study")
    (study,), now, days = load_studies(), time.time(), 86400
    assert "files changed" in health(instance, study, now + 3700).description
    show_publication(instance, study)
    assert health(instance, study, now + 3500).passed
    assert "03:00 UTC" in health(instance, study, now + 2 * days).description
    unscheduled = replace(study, refresh=study.refresh.model_copy(update={"schedule": None}))
    assert health(instance, unscheduled, now + 2 * days).passed
    assert isinstance(schedule(dg.build_schedule_context(instance=instance)), dg.SkipReason)
    assert instance.fetch_observations(dg.AssetKey(["study", "results"]), limit=1).records


def upkeep(loaded, instance):
    """Return what the check on `results` shows after a tick."""
    loaded.resolve_sensor_def("upkeep")(dg.build_sensor_context(instance=instance))
    key = dg.AssetCheckKey(dg.AssetKey(["study", "results"]), "up_to_date")
    return instance.get_latest_asset_check_evaluation_record(key).evaluation


@pytest.mark.parametrize(
    ("harm", "path", "finding"),
    [
        (shutil.rmtree, "", "The results are gone"),
        (scribble, "published/000001/results.duckdb", "results.duckdb is missing or damaged"),
        (Path.unlink, "published/000001/manifest.json", "manifest.json is missing or damaged"),
        (Path.unlink, "report.html", "report.html is missing"),
    ],
)
def test_the_check_fails_when_the_results_are_lost(published, load, instance, harm, path, finding):
    loaded, key = load(project=published), dg.AssetKey(["study", "results"])
    instance.report_runless_asset_event(dg.AssetMaterialization(key))
    (study,) = load_studies()
    assert health(instance, study, time.time()).passed
    harm(published.results.parent / path)
    with suppress(Problem):  # the tick fails if it cannot read them
        upkeep(loaded, instance)
    assert finding in health(instance, study, time.time()).description
    assert first_address(instance) == "/assets/study/results?view=checks"


def test_the_check_fails_when_only_an_older_publication_is_left(published, load, instance):
    load(project=published)
    published.results.unlink()
    published.results.symlink_to("published/000002/results.duckdb")
    assert "Publication 2 is gone" in health(instance, load_studies()[0], time.time()).description


@pytest.mark.slow
def test_the_check_fails_from_a_failed_refresh_until_the_next_results(published, load, instance):
    loaded = load(project=published)
    assert upkeep(loaded, instance).passed
    published.write_pairs(random_pairs()[:35])
    materialise(loaded, "results", instance=instance, raise_on_error=False)
    assert materialise(loaded, "raw_items", instance=instance).success  # which is no refresh
    assert re.match("The last refresh failed: .* has 35 rows", upkeep(loaded, instance).description)
    published.write_pairs(random_pairs())
    result = materialise(loaded, "results", instance=instance)
    assert [check.passed for check in result.get_asset_check_evaluations()] == [True]
    assert first_address(instance).startswith("/asset-groups?")


def test_the_check_gives_the_message_of_a_run_that_was_killed(load, instance):
    loaded = load()
    assert upkeep(loaded, instance).passed
    record_run(instance, dg.RunRequest(), Status.STARTED)
    fail_dead_runs(instance)
    assert "process was stopped" in upkeep(loaded, instance).description


def test_results_shows_each_warning_as_text_after_the_report(published, load):
    load(project=published)
    folder = load_studies()[0].folder
    published.results.chmod(0o644)
    with Database(published.results.resolve()) as db:
        db.run("delete from warnings")
    assert "warnings" not in publication_metadata(folder, folder.newest())
    with Database(published.results.resolve()) as db:
        db.run("insert into warnings values ('a', 'too few users'), ('b', 'a *future* date')")
    shown = publication_metadata(folder, folder.newest())
    assert shown["warnings"] == "Warning: too few users. Warning: a *future* date."
    assert list(shown).index("warnings") == list(shown).index("report") + 1


def test_the_users_text_cannot_leave_a_code_block_or_a_paragraph():
    text = "a\n````\n# b\n`````` c"
    fence, *inside, closing = code_block(text).value.splitlines()
    assert (inside, closing) == (text.splitlines(), fence)
    assert fence not in text
    assert "\n" not in markdown(text)


@pytest.mark.parametrize("text", ["[a](b)", "![a](b)", "<img src=a>", "[a]: b", "*a*", "`a`"])
def test_markup_is_escaped_but_plain_brackets_are_not(text):
    assert markdown(text) != text == re.sub(r"\\(.)", r"\1", markdown(text))
    assert markdown("[[content]]") == "[[content]]"


def test_a_schedule_skips_once_the_file_drops_it_and_never_waits_for_the_lock(
    published, load, instance
):
    published.configure(refresh={"schedule": "0 3 * * *", "timezone": "Europe/Paris"})
    schedule = load(project=published).resolve_schedule_def("schedule_study")
    context = dg.build_schedule_context(instance=instance)
    assert (schedule.cron_schedule, schedule.execution_timezone) == ("0 3 * * *", "Europe/Paris")
    with published.start():
        assert isinstance(schedule(context), dg.RunRequest)
    published.write_pairs(random_pairs(1))
    assert isinstance(schedule(context), dg.RunRequest)
    published.configure(refresh={"schedule": None})
    assert "no longer has this schedule" in schedule(context).skip_message


@pytest.mark.slow
def test_a_tick_reads_again_what_has_no_file_to_watch(project, load, instance):
    with Database(project.folder / "shop.duckdb") as db:
        db.run(f"create view orders as from {literal(project.folder / 'pairs.csv')}")
    source = {"path": "shop.duckdb", "table": "orders"}
    project.configure(interactions=source, refresh={"schedule": "0 3 * * *"}).run()
    schedule = load().resolve_schedule_def("schedule_study")
    context = dg.build_schedule_context(instance=instance)
    assert isinstance(schedule(context), dg.SkipReason)
    project.write_pairs(random_pairs(1))
    assert isinstance(schedule(context), dg.RunRequest)

"""What workspace.yaml loads, run in this process."""

import os

import dagster as dg
import pytest

from pipelines.assets.metadata import code_block, markdown
from pipelines.definitions import defs
from tests.helpers import Project, random_pairs


@pytest.fixture
def instance(tmp_path):
    with dg.instance_for_test(temp_dir=str(tmp_path)) as found:
        yield found


@pytest.fixture
def load(project, monkeypatch):
    def load(*others):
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


@pytest.mark.slow
def test_every_asset_explains_itself(project, load, instance):
    loaded = load()
    result = materialise(loaded, instance=instance)
    shown = {
        event.asset_key.path[1]: event.materialization.metadata
        for event in result.get_asset_materialization_events()
    }
    for spec in (spec for spec in loaded.resolve_all_asset_specs() if spec.group_name == "study"):
        assert spec.description
        if not (spec.key.path[1] == "results" or spec.key.path[1].endswith("_of")):
            assert {"sql", "settings"} & set(spec.metadata)
            assert {"dagster/row_count", "dagster/column_schema", "preview"} <= set(
                shown[spec.key.path[1]]
            )
    for view in ("accuracy", "coverage", "jaccard", "intersection"):
        assert "data:image/png" in shown[view]["chart"].value
    (expected,) = project.rows("select map from accuracy where recommender = 'cf' and k = 10")[0]
    assert shown["accuracy"]["map@10 cf"].value == pytest.approx(expected)
    checks = {it.check_name: it.passed for it in result.get_asset_check_evaluations()}
    assert all(checks.values())
    assert {"no_hidden_pair_trains", "ranks_dense_and_unique", "ids_match"} <= set(checks)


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
    broken = [it for it in loaded.resolve_all_asset_specs() if "cannot be loaded" in it.description]
    assert len(broken) == 4
    assert dg.AssetKey(["demo", "accuracy"]) in loaded.resolve_all_asset_keys()
    assert materialise(loaded).success


def test_the_sensor_waits_for_files_to_rest_and_fires_once(project, load):
    loaded, context = load(), dg.build_sensor_context()

    def ticks(count):
        results = [loaded.resolve_sensor_def("watch_study")(context) for _ in range(count)]
        return [result for result in results if isinstance(result, dg.RunRequest)]

    assert len(ticks(4)) == 1
    for rows in (300, 310, 320):
        project.write_pairs(random_pairs()[:rows])
        assert ticks(1) == []
    assert [request.asset_selection for request in ticks(3)] == [None]
    project.configure(recommenders={"sup": None})
    assert [request.asset_selection for request in ticks(3)] == [
        [dg.AssetKey(["study", "results"])]
    ]


def test_the_sensor_watches_files_that_a_step_turned_out_to_read(project, load):
    helper = project.folder / "helper.py"
    helper.touch()
    with project.start() as run:
        run.build.ensure("protocol").notes.files[helper] = run.inputs[helper].sha256
        run.publish()
    sensor, context = load().resolve_sensor_def("watch_study"), dg.build_sensor_context()
    for size in (1, 2):
        helper.write_text("#" * size)
        assert [type(sensor(context)) for _ in range(2)] == [dg.SkipReason, dg.RunRequest]


@pytest.mark.slow
def test_a_short_input_fails_at_its_own_asset_unless_results_accepts_it(project, load):
    project.run()
    project.write_pairs(random_pairs()[:150])
    loaded, names = load(), ("raw_interactions", "results")
    refused = materialise(loaded, *names, raise_on_error=False)
    assert refused.is_node_failed("study__raw_interactions")
    accepting = {"ops": {"study__results": {"config": {"accept_shrink": True}}}}
    assert materialise(loaded, *names, run_config=accepting).success
    assert project.rows("select activities from dataset_stats") == [(150,)]


def test_the_users_text_cannot_leave_a_code_block_or_a_paragraph():
    text = "a\n````\n# b\n`````` c"
    fence, *inside, closing = code_block(text).value.splitlines()
    assert (inside, closing) == (text.splitlines(), fence)
    assert fence not in text
    assert "\n" not in markdown(text)


def test_a_schedule(project, load):
    project.configure(refresh={"schedule": "0 3 * * *", "timezone": "Europe/Paris"})
    schedule = load().resolve_schedule_def("schedule_study")
    assert (schedule.cron_schedule, schedule.execution_timezone) == ("0 3 * * *", "Europe/Paris")
    assert schedule.default_status == dg.DefaultScheduleStatus.RUNNING
    assert isinstance(schedule(), dg.RunRequest)

import dagster as dg

from pipelines.definitions import defs


def test_the_workspace_loads_the_same_assets_and_they_publish(project, monkeypatch):
    monkeypatch.setenv("RECSYS_STUDIES", str(project.file))
    monkeypatch.setenv("RECSYS_HOME", str(project.home))
    loaded = defs()
    dg.Definitions.validate_loadable(loaded)
    keys = loaded.resolve_all_asset_keys()
    assert dg.AssetKey(["demo", "accuracy"]) in keys
    own = [key for key in keys if key.path[0] == "study"]
    assert (
        loaded.resolve_implicit_global_asset_job_def()
        .execute_in_process(asset_selection=own)
        .success
    )
    assert "Nothing has changed" in project.cli("run").stderr

"""Tells Dagster of a publication that it did not see being made, as by `recsys run`."""

import dagster as dg

from pipelines.assets.keys import asset_key
from pipelines.assets.metadata import check_result, publication_metadata, step_metadata
from pipelines.assets.outline import Node
from pipelines.assets.provenance import UNKNOWN, Shown, shown, version_tags
from pipelines.service.internals import report_check
from pipelines.service.loaded import Loaded
from pipelines.steps import plan
from pipelines.versions import PUBLISHING, publication_rows
from pipelines.warehouse.database import Database
from pipelines.warehouse.folder import MANIFEST, Publication
from pipelines.warehouse.manifest import Manifest, Version
from pipelines.warehouse.provenance import FORMAT_VERSION
from pipelines.warehouse.results import opened


def show_publication(instance: dg.DagsterInstance, loaded: Loaded) -> None:
    newest = loaded.folder.newest()
    manifest = Manifest.if_sound(newest)
    if not (newest and manifest):
        return
    published = Version(UNKNOWN.recipe, publication_rows(newest.number))
    versions = manifest.versions or {PUBLISHING: published}  # release 0.1 kept none
    latest = shown(instance, loaded.name, loaded.nodes)
    published_at = (newest.path / MANIFEST).stat().st_mtime
    is_new = latest[PUBLISHING].version.rows != published.rows or (
        latest[PUBLISHING].at < published_at  # the numbers start again if the folder is deleted
    )
    unseen = [
        node
        for name, node in loaded.nodes.items()
        if (is_new and (name == PUBLISHING or latest[name].at < published_at))
        or _is_wrongly_stale(node, latest[name], versions.get(name), loaded.recipes[name])
    ]
    if unseen:
        with opened(newest) as db:
            _report(instance, loaded, unseen, versions, newest, db)


def _is_wrongly_stale(node: Node, latest: Shown, published: Version | None, recipe: str) -> bool:
    """As when it was published under an older graph, or a setting has been changed back."""
    looks_stale = latest.version.recipe != recipe or latest.parents != set(node.parents)
    return looks_stale and published is not None and published.recipe == recipe


def _report(
    instance: dg.DagsterInstance,
    loaded: Loaded,
    nodes: list[Node],
    versions: dict[str, Version],
    publication: Publication,
    db: Database,
) -> None:
    steps = plan(loaded.reread())
    relations = db.values("select table_name from information_schema.tables")
    # Another release's relations may lack what today's charts read.
    is_ours = db.value("select format_version from about") == FORMAT_VERSION
    for node in nodes:
        if node.name not in versions and node.name not in relations:
            continue  # it has joined the study since
        key = asset_key(loaded.name, node.name)
        if node.name == PUBLISHING:
            metadata = publication_metadata(loaded.folder, publication)
        elif is_ours and node.name in relations and node.name in steps.steps:
            metadata = step_metadata(db, steps, node.name)
        else:
            metadata = {}
        description = f"Found in publication {publication.number}."
        tags = version_tags(loaded.name, node, versions)
        instance.report_runless_asset_event(
            dg.AssetMaterialization(key, description, metadata, tags=tags)
        )
        for check in node.checks if is_ours else ():
            warnings = db.values("select warning from warnings where name = ?", check.name)
            report_check(instance, key, check_result(check, warnings))
